package dev.gyre.ring;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One partition's traffic, as measured twice, and the broker that leads it. */
public record Reading(int leader, double earlier, double later) {
  /** Of a broker's traffic, or of the mean if that is more. */
  private static final double BROKER_NOISE = 0.05;

  /** Of all traffic. Changes that cancel out on each broker may still allow a better placement. */
  private static final double PARTITION_NOISE = 0.15;

  /**
   * Whether traffic is divided as it was, whatever its total. Among few large partitions, the best
   * placement changes with the least noise, so a plan must not follow that.
   */
  public static boolean isNoise(List<Reading> readings) {
    double earlier = readings.stream().mapToDouble(Reading::earlier).sum();
    double later = readings.stream().mapToDouble(Reading::later).sum();
    if (earlier == 0 || later == 0) {
      return false;
    }
    Map<Integer, Double> parts = new HashMap<>();
    Map<Integer, Double> changes = new HashMap<>();
    double changed = 0;
    for (Reading reading : readings) {
      double change = reading.later / later - reading.earlier / earlier;
      parts.merge(reading.leader, reading.earlier / earlier, Double::sum);
      changes.merge(reading.leader, change, Double::sum);
      changed += Math.abs(change);
    }
    return changed <= PARTITION_NOISE
        && parts.entrySet().stream()
            .allMatch(
                part ->
                    Math.abs(changes.getOrDefault(part.getKey(), 0.0))
                        <= BROKER_NOISE * Math.max(part.getValue(), 1.0 / parts.size()));
  }
}
