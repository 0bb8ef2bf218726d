package dev.gyre.client;

import java.util.List;
import java.util.Map;

/**
 * Whether the cluster serves all that it holds.
 *
 * @param controller the controller's id, or -1 while there is none
 * @param brokers the ids of the brokers that ZooKeeper takes to be alive
 * @param topics like {@code partitions}, a count that leaves out the topic that holds the groups
 * @param problems the partitions that have no leader that answers or are not wholly in sync, each
 *     with the reason. Those of the topic that holds the groups are among them.
 * @param warnings what will make it fail if nothing is done, each with the remedy
 */
public record Health(
    int controller,
    List<Integer> brokers,
    int topics,
    int partitions,
    Map<TopicPartition, String> problems,
    List<String> warnings) {
  public boolean isHealthy() {
    return problems.isEmpty();
  }
}
