package dev.gyre.console.report;

import dev.gyre.client.KeyOwner;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says why a partition's owner is not the first broker clockwise. It does no I/O. */
public final class OwnerReason {
  private OwnerReason() {}

  /**
   * The reason, or null if the owner is the first.
   *
   * @param moving whether the partition has an unfinished move
   */
  public static @Nullable String of(KeyOwner found, RingInfo ring, boolean moving) {
    int first = found.clockwise().get(0);
    int leader = found.leader();
    if (leader == first) {
      return null;
    }
    if (leader < 0) {
      return "The partition has no leader. `gyre health` says which of its brokers (%s) it waits for."
          .formatted(Words.ids(found.replicas()));
    }
    String reason = cause(found, ring, first);
    return moving
        ? reason + " The partition is being moved, which `gyre rebalance --status` shows."
        : reason;
  }

  private static String cause(KeyOwner found, RingInfo ring, int first) {
    if (member(ring, found.leader()).filter(MemberInfo::isDraining).isPresent()) {
      return "Broker %s is being drained, so it is off the ring. It leads until the partition has moved."
          .formatted(found.leader());
    }
    return "Broker %s is first clockwise, but %s".formatted(first, passedOver(found, ring, first));
  }

  private static String passedOver(KeyOwner found, RingInfo ring, int first) {
    MemberInfo member = member(ring, first).orElse(null);
    if (member == null || member.isDraining()) {
      return "has just left the ring.";
    }
    if (member.lost()) {
      return "has been down for longer than heal-after, and has no share until it returns.";
    }
    if (!member.alive()) {
      return "is down.";
    }
    int preferred = found.replicas().get(0);
    if (preferred == first) {
      return "has been away, and leads again once it is in sync.";
    }
    String standIn =
        preferred == found.leader()
            ? ""
            : " Broker %s stands in for broker %s, which is down or catching up."
                .formatted(found.leader(), preferred);
    return (member.leaders() + 1 < member.leaderShare()
            ? "has not been given its share yet. A rebalance moves only as many partitions as that takes."
            : "leads its share in other partitions. A partition stays where it is unless the balance needs it elsewhere.")
        + standIn;
  }

  private static Optional<MemberInfo> member(RingInfo ring, int broker) {
    return ring.members().stream().filter(member -> member.id() == broker).findAny();
  }
}
