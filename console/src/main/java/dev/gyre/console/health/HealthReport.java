package dev.gyre.console.health;

import dev.gyre.client.Health;
import java.util.List;

/** What {@code /health} and {@code gyre health --json} both say. */
public record HealthReport(
    boolean healthy,
    int controller,
    List<Integer> brokers,
    int topics,
    int partitions,
    List<Problem> problems,
    List<String> warnings,
    List<String> notes) {

  /** A partition that is not well, and why. */
  public record Problem(String topic, int partition, String problem) {}

  public static HealthReport of(Health health, List<String> notes) {
    return new HealthReport(
        health.isHealthy(),
        health.controller(),
        health.brokers(),
        health.topics(),
        health.partitions(),
        health.problems().entrySet().stream()
            .map(one -> new Problem(one.getKey().topic(), one.getKey().partition(), one.getValue()))
            .toList(),
        health.warnings(),
        notes);
  }
}
