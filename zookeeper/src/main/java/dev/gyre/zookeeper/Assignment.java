package dev.gyre.zookeeper;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which brokers hold a partition, and which are meant to.
 *
 * <p>A move is first stored, which costs nothing. It is started by making its targets replicas, and
 * finished by retiring all others.
 *
 * @param replicas those that lead or follow. The first is the preferred leader.
 * @param move null unless the replicas are to change
 * @param retired the brokers that are ordered to drop their copies. Each takes itself off the list
 *     once it has.
 */
public record Assignment(List<Integer> replicas, @Nullable Move move, List<Integer> retired) {
  /**
   * The replicas before and after. Those before all stay until it is finished, so it can be turned
   * back.
   */
  public record Move(List<Integer> from, List<Integer> to) {}

  public static Assignment of(List<Integer> replicas) {
    return new Assignment(replicas, null, List.of());
  }

  /** The replicas, but for those that a move has added. */
  public List<Integer> origin() {
    return move == null ? replicas : move.from;
  }

  /** The replicas once the move, if there is one, is finished. */
  public List<Integer> goal() {
    return move == null ? replicas : move.to;
  }

  /** The brokers that need a copy. */
  public List<Integer> targets() {
    return minus(goal(), origin());
  }

  /** Whether the broker is a replica only because of the move. */
  public boolean hasNewcomer(int broker) {
    return move != null && replicas.contains(broker) && !move.from.contains(broker);
  }

  public boolean hasStarted() {
    return replicas.containsAll(goal());
  }

  /** With this goal in place of any other. */
  public Assignment aimedAt(List<Integer> goal) {
    boolean there = goal.equals(replicas) && goal.equals(origin());
    return new Assignment(replicas, there ? null : new Move(origin(), goal), retired);
  }

  /** With these among the replicas. One that has not dropped its old copy yet goes on from that. */
  public Assignment joinedBy(List<Integer> brokers) {
    return new Assignment(
        plus(replicas, brokers), new Move(origin(), goal()), minus(retired, brokers));
  }

  /** With newcomers retired that the goal no longer names. */
  public Assignment leftBy(List<Integer> strays) {
    return new Assignment(minus(replicas, strays), move, plus(retired, strays));
  }

  public Assignment finished() {
    return new Assignment(goal(), null, plus(retired, minus(replicas, goal())));
  }

  public Assignment droppedBy(int broker) {
    return new Assignment(replicas, move, minus(retired, List.of(broker)));
  }

  /** Every broker that may have a copy. */
  public List<Integer> holders() {
    return plus(replicas, retired);
  }

  private static List<Integer> plus(List<Integer> some, List<Integer> more) {
    return Stream.concat(some.stream(), more.stream()).distinct().toList();
  }

  private static List<Integer> minus(List<Integer> some, List<Integer> others) {
    return some.stream().filter(broker -> !others.contains(broker)).toList();
  }
}
