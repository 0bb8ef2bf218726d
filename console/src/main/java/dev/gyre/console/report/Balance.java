package dev.gyre.console.report;

import dev.gyre.protocol.message.RingInfo;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** How far the brokers are from their shares. */
public final class Balance {
  /** Placement keeps every broker within one of its share. The rest is for rounding. */
  private static final double TOLERANCE = 1 + 1e-6;

  private Balance() {}

  /** One sentence, which names the broker that is furthest from its share if any is far. */
  public static String of(RingInfo ring) {
    return ring.members().stream()
        .filter(member -> (member.isDraining() || member.lost()) && member.replicas() > 0)
        .findFirst()
        .map(
            member ->
                "Broker %s is %s, and still holds %s."
                    .formatted(
                        member.id(), stateOf(member), Words.count(member.replicas(), "replica")))
        .or(
            () ->
                furthest(ring, "holds", "replica", MemberInfo::replicas, MemberInfo::replicaShare))
        .or(
            () ->
                furthest(ring, "leads", "partition", MemberInfo::leaders, MemberInfo::leaderShare))
        .orElse("Every broker is within one replica and one leader of its share.");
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
                        Words.count((long) count.applyAsDouble(member), noun),
                        Words.share(share.applyAsDouble(member))));
  }

  public static String stateOf(MemberInfo member) {
    if (member.isDraining()) {
      return "draining";
    }
    return member.lost() ? "lost" : "member";
  }
}
