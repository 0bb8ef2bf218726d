package dev.gyre.broker.cluster;

import dev.gyre.broker.controller.Standing;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.Vacancy;
import dev.gyre.zookeeper.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An operator's order to elect leaders among the replicas that are there, whatever they lack. */
final class AcceptLoss implements Intent {
  private final String topic;
  private final List<Integer> named;
  private final Set<UUID> refusing;

  /**
   * By path, the epochs that the order is about. It is fixed at first sight, so it reaches no later
   * outage.
   */
  private @Nullable Map<String, Integer> vacant;

  AcceptLoss(String topic, List<Integer> named, Set<UUID> refusing) {
    TopicRules.checkName(topic);
    this.topic = topic;
    this.named = named;
    this.refusing = refusing;
  }

  @Override
  public List<Write> next(ClusterState state) {
    List<Stored<PartitionNode>> partitions =
        state.partitionsOf(Intents.existing(state, topic).node());
    if (vacant == null) {
      vacant =
          choose(new Standing(state, refusing), partitions.stream().map(Stored::node).toList());
    }
    var writes = new ArrayList<Write>();
    for (Stored<PartitionNode> stored : partitions) {
      PartitionNode node = stored.node();
      Vacancy vacancy = node.vacancy();
      boolean meant = vacant.getOrDefault(node.path(), -1) == node.leaderEpoch();
      if (meant
          && vacancy != null
          && !vacancy.lossAccepted()
          && writes.size() < Session.MAX_WRITES) {
        writes.add(stored.replace(node.with(vacancy.withLossAccepted())));
      }
    }
    return writes;
  }

  private Map<String, Integer> choose(Standing standing, List<PartitionNode> partitions) {
    List<Integer> wanted =
        named.isEmpty()
            ? partitions.stream()
                .filter(node -> node.vacancy() != null)
                .map(PartitionNode::index)
                .toList()
            : named;
    var epochs = new HashMap<String, Integer>();
    for (int index : wanted) {
      if (index < 0 || index >= partitions.size()) {
        throw refuse(ErrorCode.UNKNOWN_PARTITION, index, "does not exist");
      }
      PartitionNode node = partitions.get(index);
      if (node.vacancy() == null) {
        throw refuse(ErrorCode.INVALID_REQUEST, index, "has a leader, broker " + node.leader());
      }
      // The order would otherwise wait, and go to whichever replica came first.
      if (node.replicas().stream().noneMatch(standing::isUsable)) {
        throw refuse(
            ErrorCode.INVALID_REQUEST,
            index,
            "has no replica that runs. Start one of the brokers "
                + node.replicas()
                + ", with an empty directory if need be");
      }
      epochs.put(node.path(), node.leaderEpoch());
    }
    return epochs;
  }

  private GyreException refuse(ErrorCode code, int index, String reason) {
    return new GyreException(
        code, "%s/%d %s. Nothing was changed.".formatted(topic, index, reason));
  }
}
