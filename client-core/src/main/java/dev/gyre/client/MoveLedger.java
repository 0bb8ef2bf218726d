package dev.gyre.client;

import dev.gyre.client.RebalancePlan.Shortage;
import dev.gyre.client.net.CopyLookup.Holdings;
import dev.gyre.protocol.message.MoveInfo;
import dev.gyre.protocol.message.PartitionInfo;
import dev.gyre.protocol.message.PartitionRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Turns partitions' changes of brokers into the copies that they take. It does no I/O. */
final class MoveLedger {
  private final List<MoveInfo> changes;
  private final Map<Integer, Holdings> holdings;

  /** By target, whether none of the copies that it has been told to make fits. */
  private final Map<Integer, Boolean> jammed = new HashMap<>();

  /** The holdings are by broker, and lack those that did not answer. */
  MoveLedger(List<MoveInfo> changes, Map<Integer, Holdings> holdings) {
    this.changes = changes;
    this.holdings = holdings;
    for (MoveInfo change : changes) {
      for (int target : targets(change)) {
        if (change.started() && !change.inSync().contains(target)) {
          jammed.merge(target, lacksRoom(change, target), Boolean::logicalAnd);
        }
      }
    }
  }

  /** By broker, the partitions whose sizes it has to tell. */
  static Map<Integer, List<PartitionRef>> questions(List<MoveInfo> changes) {
    var questions = new HashMap<Integer, List<PartitionRef>>();
    for (MoveInfo change : changes) {
      List<Integer> targets = targets(change);
      if (!targets.isEmpty()) {
        Stream.concat(Stream.of(change.leader()), targets.stream())
            .distinct()
            .forEach(
                broker ->
                    questions
                        .computeIfAbsent(broker, none -> new ArrayList<>())
                        .add(change.partition()));
      }
    }
    return questions;
  }

  List<Move> moves() {
    var moves = new ArrayList<Move>();
    for (MoveInfo change : changes) {
      List<Integer> leavers = minus(change.from(), change.to());
      List<Integer> targets = targets(change);
      int source =
          change.leader() == PartitionInfo.NO_LEADER ? change.from().get(0) : change.leader();
      for (int i = 0; i < targets.size(); i++) {
        int target = targets.get(i);
        moves.add(
            new Move(
                change.topic(),
                change.partition().partition(),
                i < leavers.size() ? leavers.get(i) : source,
                target,
                size(change, change.leader()),
                copied(change, target),
                problem(change, target)));
      }
    }
    return List.copyOf(moves);
  }

  List<Adjustment> adjustments() {
    return changes.stream()
        .filter(change -> targets(change).isEmpty())
        .map(
            change ->
                new Adjustment(
                    change.topic(),
                    change.partition().partition(),
                    change.from(),
                    change.to(),
                    change.problem()))
        .toList();
  }

  List<Shortage> shortages() {
    var needs = new TreeMap<Integer, Long>();
    for (MoveInfo change : changes) {
      targets(change).forEach(target -> needs.merge(target, left(change, target), Long::sum));
    }
    return needs.entrySet().stream()
        .filter(need -> need.getValue() > spare(need.getKey()))
        .map(need -> new Shortage(need.getKey(), need.getValue(), spare(need.getKey())))
        .toList();
  }

  /** A target takes in a few copies at a time, so small ones can be stuck behind large ones. */
  private String problem(MoveInfo change, int target) {
    boolean stuck =
        lacksRoom(change, target) || (!change.started() && jammed.getOrDefault(target, false));
    return change.problem().isEmpty() && stuck
        ? "Broker %d lacks disk room: moves may use only what is free beyond twice its min-free-space. Free some space there, lower its share with `gyre rebalance --weight %1$d=W`, or turn back with `gyre rebalance --cancel`."
            .formatted(target)
        : change.problem();
  }

  private boolean lacksRoom(MoveInfo change, int target) {
    return !change.inSync().contains(target) && left(change, target) > spare(target);
  }

  private long left(MoveInfo change, int target) {
    return Math.max(0, size(change, change.leader()) - Math.max(0, copied(change, target)));
  }

  /** Equal copies can differ a little in size, and the two are not measured at one moment. */
  private long copied(MoveInfo change, int target) {
    long whole = size(change, change.leader());
    if (whole == Move.UNKNOWN) {
      return size(change, target);
    }
    return change.inSync().contains(target) ? whole : Math.min(whole, size(change, target));
  }

  private long size(MoveInfo change, int broker) {
    Holdings held = holdings.get(broker);
    return held == null
        ? Move.UNKNOWN
        : held.bytes().getOrDefault(change.partition(), Move.UNKNOWN);
  }

  /** A broker that does not answer is not said to lack room. */
  private long spare(int broker) {
    Holdings held = holdings.get(broker);
    return held == null ? Long.MAX_VALUE : held.spareBytes();
  }

  private static List<Integer> targets(MoveInfo change) {
    return minus(change.to(), change.from());
  }

  private static List<Integer> minus(List<Integer> some, List<Integer> others) {
    return some.stream().filter(broker -> !others.contains(broker)).toList();
  }
}
