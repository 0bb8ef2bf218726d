package dev.gyre.ring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.Arrays;

/**
 * The virtual nodes in clockwise order. Members are known here by their index in order of id.
 *
 * <pre>
 * point = | position: the top 48 bits of a hash | member index: 16 bits |
 * </pre>
 */
final class Circle {
  // XXH3's output is frozen by its specification. Another hash would give every partition another
  // order of preference.
  private static final Hasher64 HASH = Hashing.xxh3_64();
  private static final long MEMBER_MASK = 0xFFFF;

  private final long[] points;

  /** For each member, the indexes of its points, ascending. */
  private final int[][] pointsOf;

  Circle(int[] ids, int[] vnodes) {
    points = new long[Arrays.stream(vnodes).sum()];
    pointsOf = new int[ids.length][];
    int next = 0;
    for (int member = 0; member < ids.length; member++) {
      pointsOf[member] = new int[vnodes[member]];
      for (int vnode = 0; vnode < vnodes[member]; vnode++) {
        long hash = HASH.hashLongToLong((long) ids[member] << 32 | vnode);
        points[next++] = (hash & ~MEMBER_MASK) | member;
      }
    }
    Arrays.sort(points);
    int[] filled = new int[ids.length];
    for (int point = 0; point < points.length; point++) {
      int member = memberAt(point);
      pointsOf[member][filled[member]++] = point;
    }
  }

  static long hash(PartitionId partition) {
    long topic = HASH.hashBytesToLong(partition.topic().getBytes(UTF_8));
    return HASH.hashLongIntToLong(topic, partition.index());
  }

  int size() {
    return points.length;
  }

  /** The first point at or after the partition's hash. It may be {@code size()}, which wraps. */
  int start(PartitionId partition) {
    int found = Arrays.binarySearch(points, hash(partition) & ~MEMBER_MASK);
    return found >= 0 ? found : -found - 1;
  }

  int memberAt(int point) {
    return (int) (points[point < points.length ? point : point % points.length] & MEMBER_MASK);
  }

  double positionAt(int point) {
    return position(points[point % points.length]);
  }

  /** Points are sorted as signed numbers, so the circle begins at the most negative. */
  static double position(long hash) {
    return ((hash ^ Long.MIN_VALUE) >>> 16) / (double) (1L << 48);
  }

  /** How many points a walk from {@code start} passes before it meets the member. */
  int distance(int start, int member) {
    int[] own = pointsOf[member];
    int found = Arrays.binarySearch(own, start);
    int next = found >= 0 ? found : -found - 1;
    return (next < own.length ? own[next] : own[0] + points.length) - start;
  }
}
