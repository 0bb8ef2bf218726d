package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.consumer.Message;
import dev.gyre.producer.Producer;
import dev.gyre.producer.SendException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/** Threads that send rising numbers, each under keys of its own, until they are stopped. */
final class NumberedLoad implements AutoCloseable {
  private static final int KEYS_PER_THREAD = 50;
  private static final int MAX_RECORDS = 1_000_000;

  private final String topic;
  private final List<CompletableFuture<Void>> threads = new ArrayList<>();
  private final AtomicInteger numbers = new AtomicInteger();
  private final Map<Integer, String> receipts = new ConcurrentHashMap<>();
  private final AtomicReference<SendException> firstFailure = new AtomicReference<>();
  private final AtomicLong longestNanos = new AtomicLong();
  private volatile boolean stopped;

  NumberedLoad(String topic) {
    this.topic = topic;
  }

  /** Starts a thread that sends this many records, padded to this size, each millisecond. */
  void start(Producer<String, String> producer, int burst, int valueBytes) {
    String prefix = threads.size() + "-";
    String padding = " ".repeat(valueBytes);
    Runnable sending =
        () -> {
          for (int i = 1; !stopped && numbers.get() < MAX_RECORDS; i++) {
            send(producer, prefix + i % KEYS_PER_THREAD, padding);
            if (i % burst == 0) {
              LockSupport.parkNanos(1_000_000);
            }
          }
          producer.flush();
        };
    threads.add(CompletableFuture.runAsync(sending, task -> new Thread(task).start()));
  }

  /** Returns once all that has been sent so far is stored, and some more. */
  void awaitProgress() {
    int target = numbers.get() + 200;
    await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(90))
        .until(() -> receipts.size() >= target || firstFailure.get() != null);
    assertThat(firstFailure.get()).isNull();
  }

  /** Returns once the threads have stopped getting on, as they do when the buffer is full. */
  void awaitStandstill() {
    var seen = new AtomicInteger();
    await()
        .during(Duration.ofMillis(200))
        .atMost(Duration.ofSeconds(90))
        .until(numbers::get, now -> seen.getAndSet(now) == now);
  }

  /** The longest time from a send to its receipt, since this was last asked. */
  Duration takeLongestWait() {
    return Duration.ofNanos(longestNanos.getAndSet(0));
  }

  /** Stops, and checks that each record is stored once, in order, and where its receipt says. */
  void verify(LocalCluster cluster) {
    close();
    assertThat(firstFailure.get()).isNull();
    assertThat(receipts.size()).as("receipts after the flushes").isEqualTo(numbers.get());
    List<Message<String, String>> stored = readByPartition(cluster, topic);
    LocalCluster.assertOnceAndInOrder(stored, numbers.get());
    for (var message : stored) {
      assertThat(receipts.get(Integer.valueOf(message.value().strip())))
          .isEqualTo(message.partition() + "@" + message.offset());
    }
  }

  @Override
  public void close() {
    stopped = true;
    threads.forEach(CompletableFuture::join);
  }

  /** Parents come before their children, whose numbers are higher. */
  private static List<Message<String, String>> readByPartition(LocalCluster cluster, String topic) {
    var messages = new ArrayList<Message<String, String>>();
    int count = cluster.admin().describeTopic(topic).partitions().size();
    for (int id = 0; id < count; id++) {
      int partition = id;
      try (var consumer = cluster.consumer().partitions(topic, partition).connect()) {
        long end =
            consumer.endOffsets().entrySet().stream()
                .filter(entry -> entry.getKey().partition() == partition)
                .mapToLong(Map.Entry::getValue)
                .sum();
        messages.addAll(LocalCluster.take(consumer, (int) end).subList(0, (int) end));
      }
    }
    return messages;
  }

  private void send(Producer<String, String> producer, String key, String padding) {
    int number = numbers.getAndIncrement();
    long sentNanos = System.nanoTime();
    producer.send(
        topic,
        key,
        number + padding,
        (receipt, failure) -> {
          longestNanos.accumulateAndGet(System.nanoTime() - sentNanos, Math::max);
          if (receipt == null) {
            firstFailure.compareAndSet(null, failure);
          } else {
            receipts.put(number, receipt.partition() + "@" + receipt.offset());
          }
        });
  }
}
