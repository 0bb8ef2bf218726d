package dev.gyre.broker.cluster;

import dev.gyre.broker.controller.Attendance;
import dev.gyre.broker.controller.Inquest;
import dev.gyre.broker.controller.MovePlanner;
import dev.gyre.broker.controller.Rebalancing;
import dev.gyre.broker.controller.Standing;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.FetchMoves;
import dev.gyre.protocol.message.LoadInfo;
import dev.gyre.protocol.message.MoveInfo;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.PlanRebalance;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Pins;
import dev.gyre.zookeeper.RebalanceNode;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Describes moves to an operator: those that are stored, or those that a change would bring. */
final class MoveReport {
  /** A reply has to fit a frame, so only this many moves say what they wait for. */
  private static final int MAX_EXPLAINED = 1_000;

  private MoveReport() {}

  static FetchMoves.Reply status(Standing standing, boolean wasPlanDue) {
    ClusterState state = standing.state();
    List<Integer> dropping =
        state
            .partitionsAt(TopicNode.Stage.IN_USE)
            .flatMap(stored -> stored.node().assignment().retired().stream())
            .distinct()
            .filter(standing::isUsable)
            .sorted()
            .toList();
    RebalanceNode asked = state.rebalance().node();
    return new FetchMoves.Reply(
        moves(standing, PartitionNode::assignment),
        wasPlanDue || Rebalancing.isPlanDue(standing),
        asked.paused(),
        asked.order() != null && asked.order().aim() == RebalanceNode.Aim.CANCEL,
        standing.throttle(),
        dropping,
        RingReport.now(standing),
        notes(standing));
  }

  /** Runs the planner as the controller would. */
  static PlanRebalance.Reply preview(Standing standing, PlanRebalance asked, Measurement measured) {
    RingChange change = asked.change();
    RingNode ring = RingEditor.apply(standing, change, asked.joining());
    Pins pins = Weighing.pinsAfter(standing, change, measured);
    Map<String, List<Integer>> goals =
        new MovePlanner(standing.state(), ring, pins).goals(MoveOrders.aimOf(change), null);
    Function<PartitionNode, List<Integer>> goalOf =
        partition -> goals.getOrDefault(partition.path(), partition.assignment().goal());
    return new PlanRebalance.Reply(
        moves(standing, partition -> partition.assignment().aimedAt(goalOf.apply(partition))),
        RingReport.now(standing),
        RingReport.after(standing, ring, pins, goalOf),
        change.basis() == RingChange.Basis.LOAD
            ? new Weighing(standing, measured).report(ring, goalOf)
            : LoadInfo.NONE);
  }

  private static List<MoveInfo> moves(
      Standing standing, Function<PartitionNode, Assignment> assignments) {
    var moves = new ArrayList<MoveInfo>();
    int explained = 0;
    for (Stored<PartitionNode> stored :
        standing.state().partitionsAt(TopicNode.Stage.IN_USE).toList()) {
      Assignment assignment = assignments.apply(stored.node());
      if (assignment.move() != null) {
        PartitionNode partition = stored.node().with(assignment);
        String problem = problemOf(standing, partition);
        moves.add(
            describe(
                standing,
                partition,
                problem.isEmpty() || explained++ < MAX_EXPLAINED ? problem : "It waits."));
      }
    }
    moves.sort(
        Comparator.comparing(MoveInfo::topic)
            .thenComparingInt(move -> move.partition().partition()));
    return moves;
  }

  private static MoveInfo describe(Standing standing, PartitionNode partition, String problem) {
    Assignment assignment = partition.assignment();
    return new MoveInfo(
        standing.topicOf(partition).name(),
        new PartitionRef(partition.topic(), partition.index()),
        assignment.origin(),
        assignment.goal(),
        standing.servingLeader(partition),
        standing.wholeMembers(partition),
        assignment.hasStarted(),
        problem);
  }

  private static String problemOf(Standing standing, PartitionNode partition) {
    if (!standing.isLed(partition)) {
      return Inquest.of(standing, partition).explain();
    }
    List<Integer> down =
        standing.awaitedByMove(partition).stream()
            .filter(broker -> !standing.isUsable(broker))
            .toList();
    return down.isEmpty()
        ? ""
        : "It waits for broker %d, which is down. Start it, or give up on it with `gyre rebalance --drain %1$d`."
            .formatted(down.get(0));
  }

  private static List<String> notes(Standing standing) {
    var notes = new ArrayList<String>();
    List<Integer> outage = Attendance.outage(standing);
    if (!outage.isEmpty()) {
      notes.add(
          "Brokers %s are down together, so their replicas are not rebuilt elsewhere. Start them, or drain those that will not return."
              .formatted(outage.stream().map(String::valueOf).collect(Collectors.joining(", "))));
    }
    RingNode ring = standing.state().ring().node();
    standing
        .state()
        .widestTopicBut(Groups.TOPIC)
        .filter(topic -> topic.replicas() > ring.active().size())
        .ifPresent(
            topic ->
                notes.add(
                    "Topic %s has %d replicas, and only %d of the ring's brokers can take one. Start another broker."
                        .formatted(topic.name(), topic.replicas(), ring.active().size())));
    return notes;
  }
}
