package dev.gyre.client;

import java.util.List;
import java.util.Map;

/**
 * Whether the cluster serves all that it holds.
 *
 * @param controller the controller's id, or -1 while there is none
 * @param brokers the ids of the brokers that ZooKeeper takes to be alive
 * @param problems the partitions that have no leader that answers or are not wholly in sync, each
 *     with the reason
 */
public record Health(
    int controller,
    List<Integer> brokers,
    int topics,
    int partitions,
    Map<TopicPartition, String> problems) {
  public boolean isHealthy() {
    return problems.isEmpty();
  }
}
