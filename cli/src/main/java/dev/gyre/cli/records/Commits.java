package dev.gyre.cli.records;

import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Commits a member's place. The caller has written out every record that it has polled, but for
 * those that it has held back.
 */
final class Commits {
  private static final long INTERVAL_NANOS = 500_000_000;

  private final Consumer<?, ?> consumer;

  /** The first record of each partition that was polled and will not be printed. */
  private final Map<TopicPartition, Long> heldBack = new HashMap<>();

  /** The sealed partitions that have been printed whole, and are about to be revoked for that. */
  private final Set<TopicPartition> finished = new HashSet<>();

  private Map<TopicPartition, Long> sent = Map.of();
  private CompletableFuture<Void> last = CompletableFuture.completedFuture(null);
  private long lastNanos = System.nanoTime();

  Commits(Consumer<?, ?> consumer) {
    this.consumer = consumer;
  }

  void holdBack(Message<?, ?> message) {
    heldBack.putIfAbsent(message.topicPartition(), message.offset());
  }

  void forget(List<TopicPartition> partitions) {
    partitions.forEach(heldBack::remove);
    partitions.forEach(finished::remove);
    sent = Map.of();
  }

  /** Commits out of turn, since their children wait. */
  void onEnded(List<TopicPartition> partitions) {
    partitions.stream().filter(each -> !heldBack.containsKey(each)).forEach(finished::add);
    start();
  }

  boolean awaitsChildren() {
    return !finished.isEmpty();
  }

  boolean isDue() {
    return last.isDone() && System.nanoTime() - lastNanos >= INTERVAL_NANOS;
  }

  /** Starts a commit if anything has moved, and throws if the one before has failed. */
  void start() {
    lastNanos = System.nanoTime();
    if (last.isDone()) {
      checkLast();
    }
    Map<TopicPartition, Long> places = places(consumer.assignment());
    if (!places.equals(sent)) {
      sent = places;
      last = consumer.commitAsync(places);
    }
  }

  void commit(List<TopicPartition> partitions) {
    consumer.commit(places(partitions));
  }

  private void checkLast() {
    try {
      last.join();
    } catch (CompletionException e) {
      GyreException failure = GyreException.from(e);
      // The next poll tells of an eviction, and joins again.
      if (failure.code() != ErrorCode.NOT_MEMBER) {
        throw failure;
      }
    }
  }

  private Map<TopicPartition, Long> places(List<TopicPartition> partitions) {
    var places = new HashMap<TopicPartition, Long>();
    partitions.forEach(
        each -> places.put(each, heldBack.getOrDefault(each, consumer.position(each))));
    return places;
  }
}
