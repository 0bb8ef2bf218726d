package dev.gyre.broker.group;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.replication.Replicator;
import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.Share;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A member of a group. Only its id and profile are stored. */
final class Member {
  final UUID id;
  Entry.Enrolment enrolment;

  /**
   * The connection and number of its latest join. It has none until it has found this coordinator.
   */
  @Nullable Contact contact;

  int attempt = -1;

  long heardTick;

  /** What it was last sent on that connection. */
  @Nullable List<Share.Topic> told;

  /** Since when it has had to give each of its revoked partitions up. */
  Map<Claim, Long> revokedTicks = Map.of();

  Member(Entry.Enrolment enrolment) {
    this.id = enrolment.member();
    this.enrolment = enrolment;
  }

  JoinGroup.Profile profile() {
    return requireNonNull(enrolment.profile());
  }

  /** Why it should be evicted now, or null if it should not. */
  @Nullable String lapse(long tick) {
    if (isOver(tick - heardTick, profile().sessionMillis())) {
      return "it was silent for " + profile().sessionMillis() + " ms";
    }
    for (long since : revokedTicks.values()) {
      if (isOver(tick - since, profile().releaseMillis())) {
        return "it kept a revoked partition for " + profile().releaseMillis() + " ms";
      }
    }
    return null;
  }

  /** The first of the ticks may have come at once. */
  static boolean isOver(long ticks, int millis) {
    return (ticks - 1) * Replicator.TICK.toMillis() >= millis;
  }
}
