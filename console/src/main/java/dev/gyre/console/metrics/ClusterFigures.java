package dev.gyre.console.metrics;

import dev.gyre.broker.controller.Standing;
import dev.gyre.protocol.Groups;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import java.util.function.Predicate;

/** The whole cluster, as one broker last saw it. */
record ClusterFigures(Standing standing) {
  void writeTo(Sheet sheet) {
    ClusterState state = standing.state();
    var members = state.ring().node().members();
    sheet.put(Metric.CLUSTER_BROKERS, members.size());
    sheet.put(
        Metric.CLUSTER_BROKERS_DOWN,
        members.stream().filter(member -> !standing.isUsable(member.id())).count());
    sheet.put(
        Metric.CLUSTER_TOPICS,
        state
            .topicsAt(TopicNode.Stage.IN_USE)
            .filter(topic -> !topic.node().name().equals(Groups.TOPIC))
            .count());
    sheet.put(Metric.CLUSTER_PARTITIONS, count(partition -> true));
    sheet.put(Metric.CLUSTER_PARTITIONS_OFFLINE, count(this::isOffline));
    sheet.put(Metric.CLUSTER_PARTITIONS_UNDER_REPLICATED, count(this::isUnderReplicated));
    sheet.put(
        Metric.CLUSTER_PARTITIONS_UNDER_MIN_IN_SYNC,
        count(one -> !isOffline(one) && standing.liveMembers(one).size() < one.minInSync()));
    sheet.put(Metric.CLUSTER_PARTITIONS_MOVING, count(one -> one.assignment().move() != null));
    sheet.put(Metric.CLUSTER_MOVES_PAUSED, state.rebalance().node().paused());
  }

  private long count(Predicate<PartitionNode> test) {
    return standing
        .state()
        .partitionsAt(TopicNode.Stage.IN_USE)
        .map(Stored::node)
        .filter(test)
        .count();
  }

  private boolean isOffline(PartitionNode partition) {
    return standing.servingLeader(partition) == PartitionNode.NO_LEADER
        || standing.isRefusing(partition.leader());
  }

  /** A broker that is down keeps its seat where the set may not shrink, and is missing anyway. */
  private boolean isUnderReplicated(PartitionNode partition) {
    return standing.liveMembers(partition).size()
        < partition.replicas().stream().filter(broker -> !partition.isCopiedTo(broker)).count();
  }
}
