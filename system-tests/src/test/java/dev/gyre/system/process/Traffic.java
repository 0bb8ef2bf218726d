package dev.gyre.system.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.Admin;
import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import dev.gyre.producer.Producer;
import dev.gyre.producer.Receipt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** A producer of numbered, keyed records, and a consumer that reads along, each on its thread. */
final class Traffic implements AutoCloseable {
  private static final int PARTITIONS = 6;
  private static final int KEYS = 101;
  private static final int BURST = 10;
  private static final int MAX_RECORDS = 2_000_000;
  private static final String PADDING = " ".repeat(200);
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** What the consumer saw of one record. */
  private record Sighting(int number, String key, Receipt place) {}

  private final String servers;
  private final String topic;
  private final ExecutorService threads = Executors.newFixedThreadPool(2);
  private final AtomicLongArray readPerPartition = new AtomicLongArray(PARTITIONS);
  private final Future<List<Receipt>> sent;
  private final Future<List<Sighting>> read;
  private volatile boolean sending = true;

  Traffic(String servers, String topic) {
    this.servers = servers;
    this.topic = topic;
    try (var admin = Admin.connect(servers)) {
      admin.createTopic(topic, PARTITIONS);
    }
    sent = threads.submit(this::send);
    read = threads.submit(this::readAll);
    awaitProgress();
  }

  /** Waits until every partition has delivered records that were sent after this call. */
  void awaitProgress() {
    long[] before = new long[PARTITIONS];
    try (var admin = Admin.connect(servers)) {
      await().atMost(PATIENCE).ignoreExceptions().until(() -> admin.health().isHealthy());
      admin.describeTopic(topic).partitions().forEach(p -> before[p.id()] = p.endOffset());
    }
    await("progress on every partition")
        .atMost(PATIENCE)
        .failFast(this::rethrowFailure)
        .until(
            () ->
                IntStream.range(0, PARTITIONS).allMatch(p -> readPerPartition.get(p) > before[p]));
  }

  /** Stops sending, and checks what was read along and what a new consumer finds. */
  void verify() throws Exception {
    sending = false;
    List<Receipt> receipts = sent.get();
    check(read.get(PATIENCE.toSeconds(), TimeUnit.SECONDS), receipts);
    check(readAll(), receipts);
  }

  @Override
  public void close() {
    sending = false;
    threads.shutdownNow();
  }

  private void rethrowFailure() throws Exception {
    for (Future<?> thread : List.of(sent, read)) {
      if (thread.isDone()) {
        thread.get();
      }
    }
  }

  private static void check(List<Sighting> sightings, List<Receipt> receipts) {
    var lastOfKey = new HashMap<String, Integer>();
    for (Sighting seen : sightings) {
      int expected = lastOfKey.merge(seen.key(), seen.number() % KEYS, (last, n) -> last + KEYS);
      assertThat(seen).isEqualTo(new Sighting(expected, key(expected), receipts.get(expected)));
    }
    assertThat(sightings.size()).isEqualTo(receipts.size());
  }

  private List<Receipt> send() throws InterruptedException {
    var receipts = new ArrayList<CompletableFuture<Receipt>>();
    try (var producer = Producer.builder(servers, Serdes.string(), Serdes.string()).connect()) {
      for (int number = 0; sending && number < MAX_RECORDS; number++) {
        receipts.add(producer.send(topic, key(number), number + PADDING));
        if (number % BURST == 0) {
          // Keeps requests in flight at all times, and leaves a restarting broker some CPU.
          Thread.sleep(1);
        }
      }
    }
    return receipts.stream().map(CompletableFuture::join).toList();
  }

  /** Reads until the producer has finished and every partition is at its end. */
  private List<Sighting> readAll() {
    var sightings = new ArrayList<Sighting>();
    try (var consumer =
        Consumer.builder(servers, Serdes.string(), Serdes.string()).topics(topic).connect()) {
      while (!sent.isDone() || !isAtEnd(consumer)) {
        for (Message<String, String> message : consumer.poll(Duration.ofMillis(100))) {
          var place = new Receipt(topic, message.partition(), message.offset());
          int number = Integer.parseInt(message.value().strip());
          sightings.add(new Sighting(number, message.key(), place));
          readPerPartition.set(message.partition(), message.offset() + 1);
        }
      }
    }
    return sightings;
  }

  private static boolean isAtEnd(Consumer<?, ?> consumer) {
    return consumer.endOffsets().entrySet().stream()
        .allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
  }

  private static String key(int number) {
    return "key-" + number % KEYS;
  }
}
