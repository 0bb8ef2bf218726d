package dev.gyre.cli.rebalance;

import dev.gyre.cli.shell.Table;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** The ring and its balance, as people read them. */
public final class RingText {
  /** Placement keeps every broker within one of its share. The rest is for rounding. */
  private static final double TOLERANCE = 1 + 1e-6;

  private RingText() {}

  public static List<String> of(RingInfo ring) {
    var table =
        new Table(
            "BROKER",
            "RACK",
            "WEIGHT",
            "VNODES",
            "ALIVE",
            "LEADERS",
            "REPLICAS",
            "LEADER-SHARE",
            "REPLICA-SHARE",
            "STATE");
    for (MemberInfo member : ring.members()) {
      table.row(
          member.id(),
          member.rack(),
          number(member.weight()),
          member.vnodes(),
          member.alive() ? "yes" : "no",
          member.leaders(),
          member.replicas(),
          share(member.leaderShare()),
          share(member.replicaShare()),
          state(member));
    }
    List<String> lines = new ArrayList<>(List.of("Ring version " + ring.version()));
    lines.addAll(table.lines());
    lines.add(balance(ring));
    lines.addAll(uncounted(ring));
    lines.addAll(drained(ring));
    return lines;
  }

  /** One line, or none. */
  private static List<String> uncounted(RingInfo ring) {
    return ring.pinned() + ring.sealed() == 0
        ? List.of()
        : List.of(
            "Partitions pinned by load: %d. Sealed: %d. They add to the shares of the brokers that have them."
                .formatted(ring.pinned(), ring.sealed()));
  }

  /** One line, or none. */
  static List<String> drained(RingInfo ring) {
    return ring.drained().isEmpty()
        ? List.of()
        : List.of(
            "Drained, empty and safe to stop: %s. `gyre rebalance --undrain BROKER` puts one back."
                .formatted(MoveText.brokers(ring.drained())));
  }

  /** One sentence, which names the broker that is furthest from its share if any is far. */
  static String balance(RingInfo ring) {
    return ring.members().stream()
        .filter(member -> (member.isDraining() || member.lost()) && member.replicas() > 0)
        .findFirst()
        .map(
            member ->
                "Broker %s is %s, and still holds %s."
                    .formatted(
                        member.id(), state(member), MoveText.count(member.replicas(), "replica")))
        .or(
            () ->
                furthest(ring, "holds", "replica", MemberInfo::replicas, MemberInfo::replicaShare))
        .or(
            () ->
                furthest(ring, "leads", "partition", MemberInfo::leaders, MemberInfo::leaderShare))
        .orElse("Every broker is within one replica and one leader of its share.");
  }

  static String share(double share) {
    return number(Math.round(share * 10) / 10.0);
  }

  static String number(double value) {
    return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
  }

  private static Optional<String> furthest(
      RingInfo ring,
      String verb,
      String noun,
      ToDoubleFunction<MemberInfo> count,
      ToDoubleFunction<MemberInfo> share) {
    ToDoubleFunction<MemberInfo> gap =
        member -> Math.abs(count.applyAsDouble(member) - share.applyAsDouble(member));
    return ring.members().stream()
        .max(Comparator.comparingDouble(gap))
        .filter(member -> gap.applyAsDouble(member) > TOLERANCE)
        .map(
            member ->
                "Broker %s is furthest from its share: it %s %s, and its share is %s."
                    .formatted(
                        member.id(),
                        verb,
                        MoveText.count((long) count.applyAsDouble(member), noun),
                        share(share.applyAsDouble(member))));
  }

  private static String state(MemberInfo member) {
    if (member.isDraining()) {
      return "draining";
    }
    return member.lost() ? "lost" : "member";
  }
}
