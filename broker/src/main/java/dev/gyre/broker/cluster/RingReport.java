package dev.gyre.broker.cluster;

import dev.gyre.broker.controller.Standing;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.ring.Member;
import dev.gyre.ring.Placement;
import dev.gyre.ring.Ring;
import dev.gyre.ring.Share;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Counts what each broker holds, beside its share. */
final class RingReport {
  private final Standing standing;
  private final RingNode stored;
  private final Map<Integer, Integer> leaders = new HashMap<>();
  private final Map<Integer, Integer> replicas = new HashMap<>();
  private final Map<Integer, Integer> partitionsByReplicas = new HashMap<>();

  /** Those that hold something, and have not been seen to go with it. */
  private final Set<Integer> occupied = new HashSet<>();

  private RingReport(Standing standing, RingNode stored) {
    this.standing = standing;
    this.stored = stored;
  }

  /** As it is. A copy that is still being made does not count. */
  static RingInfo now(Standing standing) {
    var report = new RingReport(standing, standing.state().ring().node());
    report
        .partitions()
        .forEach(
            partition -> {
              report.count(
                  partition, standing.servingLeader(partition), partition.assignment().origin());
              report.occupied.addAll(partition.replicas());
              partition.assignment().retired().stream()
                  .filter(standing::isUsable)
                  .forEach(report.occupied::add);
            });
    return report.toInfo();
  }

  /** As it will be when every partition has reached its goal. */
  static RingInfo after(
      Standing standing, RingNode ring, Function<PartitionNode, List<Integer>> goals) {
    var report = new RingReport(standing, ring);
    report
        .partitions()
        .forEach(
            partition -> {
              List<Integer> goal = goals.apply(partition);
              report.count(partition, goal.get(0), goal);
            });
    return report.toInfo();
  }

  private Stream<PartitionNode> partitions() {
    return standing.state().partitionsAt(TopicNode.Stage.IN_USE).map(Stored::node);
  }

  private void count(PartitionNode partition, int leader, List<Integer> brokers) {
    leaders.merge(leader, 1, Integer::sum);
    brokers.forEach(broker -> replicas.merge(broker, 1, Integer::sum));
    occupied.addAll(brokers);
    partitionsByReplicas.merge(standing.topicOf(partition).replicas(), 1, Integer::sum);
  }

  private RingInfo toInfo() {
    Ring ring = stored.toRing();
    Map<Integer, Share> shares = new HashMap<>();
    if (!stored.active().isEmpty()) {
      Placement.shares(stored.toActiveRing(), partitionsByReplicas)
          .forEach(share -> shares.put(share.broker(), share));
    }
    List<RingInfo.MemberInfo> members =
        Stream.concat(
                stored.members().stream(),
                stored.drained().stream().filter(member -> occupied.contains(member.id())))
            .sorted(Comparator.comparingInt(Member::id))
            .map(
                member ->
                    describe(
                        member,
                        ring.vnodes(member.id()),
                        shares.getOrDefault(member.id(), new Share(member.id(), 0, 0))))
            .toList();
    return new RingInfo(
        stored.version(),
        stored.vnodesPerWeight(),
        members,
        stored.drained().stream()
            .map(Member::id)
            .filter(broker -> !occupied.contains(broker))
            .sorted()
            .toList());
  }

  private RingInfo.MemberInfo describe(Member member, int vnodes, Share share) {
    int id = member.id();
    return new RingInfo.MemberInfo(
        id,
        member.rack(),
        member.weight(),
        vnodes,
        standing.isRegistered(id) && !standing.isRefusing(id),
        stored.lost().contains(id),
        leaders.getOrDefault(id, 0),
        replicas.getOrDefault(id, 0),
        share.leaders(),
        share.replicas());
  }
}
