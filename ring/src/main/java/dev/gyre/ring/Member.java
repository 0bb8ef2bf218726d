package dev.gyre.ring;

import java.util.Objects;

/**
 * A broker's place on the ring. Being a member says nothing about being alive.
 *
 * @param id the broker's id, 0 or more
 * @param rack empty when the broker has none
 * @param weight its share relative to the other members, from {@link #MIN_WEIGHT} to {@link
 *     #MAX_WEIGHT}
 */
public record Member(int id, String rack, double weight) {
  public static final double MIN_WEIGHT = 0.01;
  public static final double MAX_WEIGHT = 100;
  public static final int MAX_RACK_LENGTH = 255;

  /** Throws {@link IllegalArgumentException} for a value outside its limits. */
  public Member {
    Objects.requireNonNull(rack, "The rack is null. Use \"\" for a broker without one.");
    if (id < 0) {
      throw new IllegalArgumentException("Broker id " + id + " is negative. Use 0 or more.");
    }
    if (rack.length() > MAX_RACK_LENGTH) {
      throw new IllegalArgumentException(
          "The rack name of broker %s has %s characters. Use at most %s."
              .formatted(id, rack.length(), MAX_RACK_LENGTH));
    }
    if (Double.isNaN(weight) || weight < MIN_WEIGHT || weight > MAX_WEIGHT) {
      throw new IllegalArgumentException(
          "Broker %s cannot have weight %s. Use %s to %s; weights are relative, and 1 is usual."
              .formatted(id, weight, MIN_WEIGHT, (int) MAX_WEIGHT));
    }
  }
}
