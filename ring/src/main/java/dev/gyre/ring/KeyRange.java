package dev.gyre.ring;

import java.util.Comparator;

/**
 * Some of the keys of one original partition: those whose {@linkplain KeyPartitioner#point points}
 * lie from {@code from} up to, and not including, {@code to}.
 */
public record KeyRange(int root, long from, long to) {
  /** How many points a partition's ring of keys has. */
  public static final long POINTS = 1L << Integer.SIZE;

  /** By root and then by point, so that neighbours stand together. */
  public static final Comparator<KeyRange> ORDER =
      Comparator.comparingInt(KeyRange::root).thenComparingLong(KeyRange::from);

  public static KeyRange whole(int root) {
    return new KeyRange(root, 0, POINTS);
  }

  public boolean contains(long point) {
    return from <= point && point < to;
  }

  /** Whether a cut here would leave points on both sides. */
  public boolean canCutAt(long point) {
    return from < point && point < to;
  }

  public long middle() {
    return (from + to) / 2;
  }

  /** Whether the other begins where this ends. */
  public boolean precedes(KeyRange other) {
    return root == other.root && to == other.from;
  }
}
