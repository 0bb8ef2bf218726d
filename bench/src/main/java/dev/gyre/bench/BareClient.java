package dev.gyre.bench;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import dev.gyre.producer.Callback;
import dev.gyre.producer.Producer;
import java.time.Duration;
import java.util.List;

/** The least that a program can do to send or read {@link TextRecords} with Gyre's clients. */
public final class BareClient {
  private BareClient() {}

  /** The last four arguments are {@code produce} or {@code consume}, topic, servers and count. */
  public static void main(String[] args) {
    List<String> given = List.of(args).subList(args.length - 4, args.length);
    long count = Long.parseLong(given.get(3));
    if (given.get(0).equals("produce")) {
      produce(given.get(1), given.get(2), count);
    } else {
      consume(given.get(1), given.get(2), count);
    }
    // As the command does. Otherwise the JVM lingers until a library's idle thread has ended.
    System.exit(0);
  }

  private static void produce(String topic, String servers, long count) {
    var records = new TextRecords();
    Callback ignore = (receipt, failure) -> {};
    try (Producer<byte[], byte[]> producer =
        Producer.builder(servers, Serdes.bytes(), Serdes.bytes()).connect()) {
      for (long record = 0; record < count; record++) {
        producer.send(topic, records.key(record), records.value(record), ignore);
      }
    }
  }

  private static void consume(String topic, String servers, long count) {
    try (Consumer<byte[], byte[]> consumer =
        Consumer.builder(servers, Serdes.bytes(), Serdes.bytes()).topics(topic).connect()) {
      for (long bytes = 0; bytes < count * TextRecords.VALUE_BYTES; ) {
        for (Message<byte[], byte[]> message : consumer.poll(Duration.ofSeconds(1))) {
          bytes += requireNonNull(message.value()).length;
        }
      }
    }
  }
}
