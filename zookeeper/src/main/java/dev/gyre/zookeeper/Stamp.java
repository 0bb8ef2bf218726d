package dev.gyre.zookeeper;

import java.util.Comparator;

/**
 * A point in the history of what operators have {@linkplain Node#isDeclared declared}.
 *
 * @param rebuilds how often {@code gyre recover} has rebuilt the state
 * @param changes the version of the {@link ChangesNode}
 */
public record Stamp(long rebuilds, int changes) implements Comparable<Stamp> {
  public static final Stamp NONE = new Stamp(-1, -1);

  private static final Comparator<Stamp> ORDER =
      Comparator.comparingLong(Stamp::rebuilds).thenComparingInt(Stamp::changes);

  @Override
  public int compareTo(Stamp other) {
    return ORDER.compare(this, other);
  }

  boolean isBefore(Stamp other) {
    return compareTo(other) < 0;
  }
}
