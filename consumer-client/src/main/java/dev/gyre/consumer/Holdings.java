package dev.gyre.consumer;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.TopicPartition;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.PartitionRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The claims that a member reads. It moves their partitions into and out of the assignment, and
 * tells the listener. Owned by the polling thread.
 */
final class Holdings {
  private final Assignment assignment;
  private final Options options;
  private final java.util.function.Consumer<List<Claim>> onReleased;
  private final Map<TopicPartition, Claim> held = new HashMap<>();

  /** Held and revoked. There is no way back from that, whatever a later share says. */
  private final Set<TopicPartition> windingDown = new TreeSet<>();

  /** Released, though the view may not show it yet. */
  private final Set<Claim> released = new HashSet<>();

  /**
   * The offsets that this consumer found for "earliest", until it gains their partitions or sees
   * them go to another. What is removed while another member has them counts as missed.
   */
  private final Map<PartitionRef, Long> earliest = new HashMap<>();

  Holdings(
      Assignment assignment, Options options, java.util.function.Consumer<List<Claim>> onReleased) {
    this.assignment = assignment;
    this.options = options;
    this.onReleased = onReleased;
  }

  Map<TopicPartition, Claim> claims() {
    return Collections.unmodifiableMap(held);
  }

  boolean isWindingDown() {
    return !windingDown.isEmpty();
  }

  void startAtEarliest(Map<PartitionRef, Long> starts) {
    earliest.putAll(starts);
  }

  void loseAll() {
    List<TopicPartition> lost = assignment.partitions();
    drop(lost);
    released.clear();
    earliest.clear();
    if (!lost.isEmpty()) {
      options.listener.onLost(lost);
    }
  }

  void giveUp(Session.View view) {
    var unheld = new HashSet<>(view.revoked());
    held.forEach(
        (partition, claim) -> {
          if (unheld.remove(claim)) {
            windingDown.add(partition);
          }
        });
    unheld.removeAll(released);
    release(List.copyOf(unheld));

    assignment.setPaused(windingDown, true);
    List<TopicPartition> idle = windingDown.stream().filter(options.windDown).toList();
    if (!idle.isEmpty()) {
      try {
        options.listener.onRevoked(idle);
      } finally {
        release(drop(idle));
      }
    }
  }

  void gain(Session.View view) {
    released.removeIf(claim -> !view.kept().contains(claim) && !view.revoked().contains(claim));
    earliest
        .keySet()
        .retainAll(view.kept().stream().map(Claim::partition).collect(Collectors.toSet()));
    var gained = new ArrayList<TopicPartition>();
    for (Grant grant : view.grants()) {
      Claim claim = grant.claim();

      // A re-created topic's partition waits until its namesake has been given up.
      if (!released.contains(claim) && held.putIfAbsent(grant.partition(), claim) == null) {
        assignment.add(grant, earliest.remove(claim.partition(), grant.bookmark().offset()));
        gained.add(grant.partition());
      }
    }

    if (!gained.isEmpty()) {
      try {
        options.listener.onGained(gained.stream().sorted().toList());
      } catch (Throwable e) {
        drop(gained);
        throw e;
      }
    }
  }

  /**
   * The group gets a sealed partition's children once its end is committed. An application that has
   * committed every record that it was given has no reason to commit again, so that is done for it.
   */
  void heedEnds(java.util.function.Consumer<Map<TopicPartition, Bookmark>> commit) {
    var ended = new ArrayList<TopicPartition>();
    for (TopicPartition partition : assignment.partitions()) {
      Place place = assignment.place(partition);
      if (place.ended && !place.endHeeded) {
        place.endHeeded = true;
        ended.add(partition);
        if (place.owesEnd()) {
          commit.accept(Map.of(partition, Bookmark.at(place.position)));
        }
      }
    }
    if (!ended.isEmpty()) {
      options.listener.onEnded(List.copyOf(ended));
    }
  }

  private List<Claim> drop(List<TopicPartition> partitions) {
    assignment.remove(partitions);
    partitions.forEach(windingDown::remove);
    return partitions.stream().map(partition -> requireNonNull(held.remove(partition))).toList();
  }

  private void release(List<Claim> claims) {
    if (!claims.isEmpty()) {
      released.addAll(claims);
      onReleased.accept(claims);
    }
  }
}
