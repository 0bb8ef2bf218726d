package dev.gyre.console.web;

import dev.gyre.client.Health;
import dev.gyre.console.report.Balance;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.message.BrokerInfo;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.RingInfo;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The brokers, and the cluster's health. */
final class ClusterViews {
  private static final int MAX_PROBLEMS = 1_000;

  /**
   * The members of the ring.
   *
   * @param addresses of those that are alive, by id
   */
  record Brokers(RingInfo ring, String balance, int controller, Map<Integer, String> addresses) {
    static Brokers of(RingInfo ring, Metadata metadata) {
      return new Brokers(
          ring,
          Balance.of(ring),
          metadata.controllerId(),
          metadata.brokers().stream()
              .collect(
                  Collectors.toMap(
                      BrokerInfo::id, one -> new Address(one.host(), one.port()).toString())));
    }
  }

  record Problem(String topic, int partition, String problem) {}

  record Condition(int controller, Some<Problem> problems, List<String> warnings) {}

  private ClusterViews() {}

  static Brokers brokers(Call call) {
    return Brokers.of(call.admin().ring(), call.admin().metadata());
  }

  static Condition health(Call call) {
    Health health = call.admin().health();
    return new Condition(
        health.controller(),
        Some.of(
            health.problems().entrySet(),
            MAX_PROBLEMS,
            one -> new Problem(one.getKey().topic(), one.getKey().partition(), one.getValue())),
        health.warnings());
  }
}
