package dev.gyre.ring;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A consistent hash ring of brokers. Immutable, so any thread may use it. Every method refuses bad
 * input with {@link IllegalArgumentException}.
 */
public final class Ring {
  public static final int DEFAULT_VNODES = 256;
  public static final int MAX_MEMBERS = 1_000;

  /** The most virtual nodes of all members together. */
  public static final int MAX_TOTAL_VNODES = 8_000_000;

  private final long version;
  private final int vnodesPerWeight;
  private final List<Member> members;
  private final int[] ids;
  private final Circle circle;

  private Ring(long version, int vnodesPerWeight, List<Member> members) {
    this.version = version;
    this.vnodesPerWeight = vnodesPerWeight;
    this.members = members;
    this.ids = members.stream().mapToInt(Member::id).toArray();
    this.circle =
        new Circle(ids, members.stream().mapToInt(m -> (int) vnodes(m, vnodesPerWeight)).toArray());
  }

  /** A ring of these members, in any order. It may have none. */
  public static Ring of(long version, int vnodesPerWeight, Collection<Member> members) {
    if (version < 0) {
      throw new IllegalArgumentException(
          "Ring version " + version + " is negative. Use 0 or more.");
    }
    if (vnodesPerWeight < 1) {
      throw new IllegalArgumentException(
          "A ring cannot have %s vnodes per unit of weight. Use 1 or more; %s is usual."
              .formatted(vnodesPerWeight, DEFAULT_VNODES));
    }
    if (members.size() > MAX_MEMBERS) {
      throw new IllegalArgumentException(
          "A ring cannot have %s brokers. Use at most %s.".formatted(members.size(), MAX_MEMBERS));
    }
    List<Member> sorted = members.stream().sorted(Comparator.comparingInt(Member::id)).toList();
    for (int i = 1; i < sorted.size(); i++) {
      if (sorted.get(i).id() == sorted.get(i - 1).id()) {
        throw new IllegalArgumentException(
            "Broker " + sorted.get(i).id() + " is listed twice. Give each broker its own id.");
      }
    }
    long total = sorted.stream().mapToLong(m -> vnodes(m, vnodesPerWeight)).sum();
    if (total > MAX_TOTAL_VNODES) {
      throw new IllegalArgumentException(
          "The ring would have %s vnodes, and the limit is %s. Use lower weights or fewer vnodes."
              .formatted(total, MAX_TOTAL_VNODES));
    }
    return new Ring(version, vnodesPerWeight, sorted);
  }

  public long version() {
    return version;
  }

  public int vnodesPerWeight() {
    return vnodesPerWeight;
  }

  /** The members in order of id. */
  public List<Member> members() {
    return members;
  }

  public Optional<Member> member(int id) {
    int index = indexOf(id);
    return index < 0 ? Optional.empty() : Optional.of(members.get(index));
  }

  /** The number of racks. A broker without a rack is a rack of its own. */
  public int racks() {
    return Racks.of(this).count();
  }

  /** A member's virtual nodes, at least 1; or 0 for a broker that is not on the ring. */
  public int vnodes(int id) {
    return member(id).map(m -> (int) vnodes(m, vnodesPerWeight)).orElse(0);
  }

  private static long vnodes(Member member, int vnodesPerWeight) {
    return Math.max(1, Math.round(member.weight() * vnodesPerWeight));
  }

  /** The next version, with this member added or in place of the one that has its id. */
  public Ring with(Member member) {
    List<Member> next = allBut(member.id());
    next.add(member);
    return of(version + 1, vnodesPerWeight, next);
  }

  /** The next version, without this broker, which must be a member. */
  public Ring without(int id) {
    if (indexOf(id) < 0) {
      throw new IllegalArgumentException(
          "Broker %s is not on the ring, whose members are %s."
              .formatted(id, Arrays.toString(ids)));
    }
    return of(version + 1, vnodesPerWeight, allBut(id));
  }

  /**
   * Every member's id, in the partition's order of preference: the order in which a walk clockwise
   * from its hash first meets them. {@link Placement} decides where the partition really lives.
   */
  public List<Integer> clockwise(PartitionId partition) {
    int start = circle.start(partition);
    return IntStream.range(0, ids.length)
        .boxed()
        .sorted(Comparator.comparingInt(member -> circle.distance(start, member)))
        .map(member -> ids[member])
        .toList();
  }

  /** Where a partition lies on every ring, measured as {@link Vnode#position} is. */
  public static double position(PartitionId partition) {
    return Circle.position(Circle.hash(partition));
  }

  /** The vnodes in clockwise order. If there are more than {@code most}, an even sample of them. */
  public List<Vnode> sample(int most) {
    int count = Math.min(most, circle.size());
    return IntStream.range(0, count)
        .mapToObj(i -> vnodeAt((int) ((long) i * circle.size() / count)))
        .toList();
  }

  /**
   * The vnodes that a walk clockwise from the partition passes until it has met every member, or
   * the first {@code most} of those.
   */
  public List<Vnode> walk(PartitionId partition, int most) {
    int start = circle.start(partition);
    int length =
        IntStream.range(0, ids.length).map(m -> circle.distance(start, m) + 1).max().orElse(0);
    return IntStream.range(0, Math.min(most, length)).mapToObj(i -> vnodeAt(start + i)).toList();
  }

  private Vnode vnodeAt(int point) {
    return new Vnode(ids[circle.memberAt(point)], circle.positionAt(point));
  }

  /** The broker's index in {@link #members()}, or a negative number. */
  int indexOf(int id) {
    return Arrays.binarySearch(ids, id);
  }

  Circle circle() {
    return circle;
  }

  private List<Member> allBut(int id) {
    List<Member> others = new ArrayList<>(members);
    others.removeIf(member -> member.id() == id);
    return others;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Ring ring
        && version == ring.version
        && vnodesPerWeight == ring.vnodesPerWeight
        && members.equals(ring.members);
  }

  @Override
  public int hashCode() {
    return Objects.hash(version, vnodesPerWeight, members);
  }

  @Override
  public String toString() {
    return "Ring[version=%s, vnodesPerWeight=%s, members=%s]"
        .formatted(version, vnodesPerWeight, members);
  }
}
