package dev.gyre.zookeeper;

import dev.gyre.ring.Member;
import dev.gyre.ring.Ring;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * The ring.
 *
 * @param version rises with every change
 * @param lost the members that have been gone for {@code heal-after}. They have no share until they
 *     return.
 * @param drained the brokers that an operator has taken off, oldest first. They may still hold
 *     replicas.
 */
public record RingNode(
    long version,
    int vnodesPerWeight,
    List<Member> members,
    List<Integer> lost,
    List<Member> drained)
    implements Node {
  static final String PATH = "/ring";

  public static RingNode empty(int vnodesPerWeight) {
    return new RingNode(0, vnodesPerWeight, List.of(), List.of(), List.of());
  }

  /** Builds the ring, which hashes every vnode. */
  public Ring toRing() {
    return Ring.of(version, vnodesPerWeight, members);
  }

  /** The members that have a share. */
  public List<Member> active() {
    return members.stream().filter(member -> !lost.contains(member.id())).toList();
  }

  public Ring toActiveRing() {
    return Ring.of(version, vnodesPerWeight, active());
  }

  public boolean has(int broker) {
    return members.stream().anyMatch(member -> member.id() == broker);
  }

  public boolean hasDrained(int broker) {
    return drained.stream().anyMatch(member -> member.id() == broker);
  }

  /** Whether the broker has joined before, so that starting it changes nothing here. */
  public boolean knows(int broker) {
    return has(broker) || hasDrained(broker);
  }

  /**
   * The next version, or this one if nothing differs.
   *
   * @param nextLost those that are not members are passed over
   */
  public RingNode with(
      Collection<Member> nextMembers, Collection<Integer> nextLost, List<Member> nextDrained) {
    List<Member> sorted = nextMembers.stream().sorted(Comparator.comparingInt(Member::id)).toList();
    List<Integer> stillLost = sorted.stream().map(Member::id).filter(nextLost::contains).toList();
    return sorted.equals(members) && stillLost.equals(lost) && nextDrained.equals(drained)
        ? this
        : new RingNode(version + 1, vnodesPerWeight, sorted, stillLost, List.copyOf(nextDrained));
  }

  @Override
  public String path() {
    return PATH;
  }
}
