package dev.gyre.broker.cluster;

import dev.gyre.broker.controller.Census;
import dev.gyre.broker.controller.Footing;
import dev.gyre.broker.controller.Standing;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.ring.Member;
import dev.gyre.ring.Ring;
import dev.gyre.ring.Share;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Pins;
import dev.gyre.zookeeper.RebalanceNode;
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
  private final Footing footing;
  private final Census census;

  /** Those that hold something, and have not been seen to go with it. */
  private final Set<Integer> occupied = new HashSet<>();

  private RingReport(Standing standing, RingNode stored, Pins pins, boolean planned) {
    this.standing = standing;
    this.stored = stored;
    footing = new Footing(standing.state(), pins);
    census = new Census(planned);
  }

  /** As it is. A copy that is still being made does not count. */
  static RingInfo now(Standing standing) {
    RingNode ring = standing.state().ring().node();
    RebalanceNode asked = standing.state().rebalance().node();
    var report =
        new RingReport(standing, ring, asked.pins(), asked.balancedRing() == ring.version());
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
      Standing standing, RingNode ring, Pins pins, Function<PartitionNode, List<Integer>> goals) {
    var report = new RingReport(standing, ring, pins, true);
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
    census.add(footing.of(partition), standing.topicOf(partition).replicas(), leader, brokers);
    occupied.addAll(brokers);
  }

  private RingInfo toInfo() {
    Ring ring = stored.toRing();
    Map<Integer, Share> shares = new HashMap<>();
    if (!stored.active().isEmpty()) {
      census.shares(stored.toActiveRing()).forEach(share -> shares.put(share.broker(), share));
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
            .toList(),
        census.count(Footing.Kind.PINNED),
        census.count(Footing.Kind.SEALED));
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
        census.leaders(id),
        census.replicas(id),
        share.leaders(),
        share.replicas());
  }
}
