package dev.gyre.system.process;

import dev.gyre.client.Serdes;
import dev.gyre.producer.Producer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Sends some 10,000 records of one size a second. The n-th of 100,000 keys has 1/n of the first's.
 */
final class ZipfLoad implements AutoCloseable {
  private static final int KEYS = 100_000;
  private static final int BURST = 200;
  private static final long PAUSE_NANOS = Duration.ofMillis(20).toNanos();

  private final CompletableFuture<Void> sending;
  private volatile boolean stopped;

  ZipfLoad(String servers, String topic) {
    sending =
        CompletableFuture.runAsync(() -> send(servers, topic), task -> new Thread(task).start());
  }

  static String key(int rank) {
    return "key-%06d".formatted(rank);
  }

  /** Throws if a send has failed. */
  @Override
  public void close() {
    stopped = true;
    sending.join();
  }

  private void send(String servers, String topic) {
    double[] cumulative = IntStream.rangeClosed(1, KEYS).mapToDouble(rank -> 1.0 / rank).toArray();
    Arrays.parallelPrefix(cumulative, Double::sum);
    var random = new Random(1);
    byte[] value = new byte[100];
    try (var producer = Producer.builder(servers, Serdes.string(), Serdes.bytes()).connect()) {
      while (!stopped) {
        for (int i = 0; i < BURST; i++) {
          int found = Arrays.binarySearch(cumulative, random.nextDouble() * cumulative[KEYS - 1]);
          producer.send(
              topic, key(found < 0 ? -found : found + 1), value, (receipt, failure) -> {});
        }
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    }
  }
}
