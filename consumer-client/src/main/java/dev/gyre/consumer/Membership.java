package dev.gyre.consumer;

import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.Share;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * What a member knows of its place in a group, from its first join under an id to its eviction. It
 * does no I/O and reads no clock. The I/O thread changes it; any thread may ask for the lease.
 */
final class Membership {
  private final String group;
  private final UUID id;
  private final long sessionNanos;
  private final Map<Claim, String> kept = new HashMap<>();
  private final Set<Claim> revoked = new HashSet<>();

  /** Given up, and still listed by the latest share. One may list them as kept again. */
  private final Set<Claim> released = new HashSet<>();

  private int attempt;
  private boolean admitted;
  private long version = Long.MIN_VALUE;

  /** The coordinator counts the session from a request's arrival, which is after it was sent. */
  private volatile long leaseEndNanos;

  Membership(String group, UUID id, Duration session, long nowNanos) {
    this.group = group;
    this.id = id;
    sessionNanos = session.toNanos();
    leaseEndNanos = nowNanos;
  }

  JoinGroup nextJoin(JoinGroup.Profile profile, List<String> subscriptions) {
    return new JoinGroup(group, id, ++attempt, admitted, profile, subscriptions);
  }

  /** A request that only a member can make has been served. */
  void onAnswered(long sentNanos) {
    admitted = true;
    if (sentNanos + sessionNanos - leaseEndNanos > 0) {
      leaseEndNanos = sentNanos + sessionNanos;
    }
  }

  /** How long ago it may have been evicted for silence; negative while it cannot have been. */
  long doubtNanos(long nowNanos) {
    return nowNanos - leaseEndNanos;
  }

  /**
   * Takes the share in, unless it is another member's or an old one. Returns false if it lacks a
   * claim that has not been released, which only an eviction can have ended.
   */
  boolean onShare(Share share) {
    if (!share.member().equals(id) || share.version() < version) {
      return true;
    }
    var owned = new HashSet<>(revoked);
    owned.addAll(kept.keySet());
    version = share.version();
    admitted = true;
    kept.clear();
    revoked.clear();
    for (Share.Topic topic : share.topics()) {
      topic.kept().forEach(claim -> kept.put(claim, topic.name()));
      revoked.addAll(topic.revoked());
    }
    released.removeIf(claim -> !isListed(claim));
    onReleased(List.copyOf(released));
    return owned.stream().allMatch(this::isListed);
  }

  void onReleased(Collection<Claim> claims) {
    for (Claim claim : claims) {
      released.add(claim);
      kept.remove(claim);
      revoked.remove(claim);
    }
  }

  /** The claims that it is to read, with their topics' names. */
  Map<Claim, String> kept() {
    return Collections.unmodifiableMap(kept);
  }

  /** The claims that it has yet to release. */
  Set<Claim> revoked() {
    return Set.copyOf(revoked);
  }

  private boolean isListed(Claim claim) {
    return kept.containsKey(claim) || revoked.contains(claim);
  }
}
