package dev.gyre.producer;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.Header;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A record to send, for when a topic, a key and a value are not enough. Immutable.
 *
 * <pre>{@code
 * producer.send(Outgoing.of("orders", key, order).withHeader("trace", traceId).withTimestamp(placed));
 * }</pre>
 */
public final class Outgoing<K, V> {
  static final int ANY_PARTITION = -1;
  static final long NOW = -1;

  final String topic;
  final @Nullable K key;
  final @Nullable V value;
  final int partition;
  final long timestampMillis;
  final List<Header> headers;

  private Outgoing(
      String topic,
      @Nullable K key,
      @Nullable V value,
      int partition,
      long timestampMillis,
      List<Header> headers) {
    this.topic = requireNonNull(topic, "topic");
    this.key = key;
    this.value = value;
    this.partition = partition;
    this.timestampMillis = timestampMillis;
    this.headers = headers;
  }

  public static <K, V> Outgoing<K, V> of(String topic, @Nullable K key, @Nullable V value) {
    return new Outgoing<>(topic, key, value, ANY_PARTITION, NOW, List.of());
  }

  /**
   * Sends it to this partition, whatever its key. Once a split or a merge has sealed the partition,
   * it goes to the heir for its key, or without a key to the heir with the lowest range.
   */
  public Outgoing<K, V> withPartition(int partition) {
    if (partition < 0) {
      throw new IllegalArgumentException("A partition cannot be negative: " + partition + ".");
    }
    return new Outgoing<>(topic, key, value, partition, timestampMillis, headers);
  }

  /** Replaces the time of sending. It is kept to the millisecond, and cannot be before 1970. */
  public Outgoing<K, V> withTimestamp(Instant timestamp) {
    if (timestamp.isBefore(Instant.EPOCH)) {
      throw new IllegalArgumentException("A timestamp cannot be before 1970: " + timestamp + ".");
    }
    return new Outgoing<>(topic, key, value, partition, timestamp.toEpochMilli(), headers);
  }

  /** Adds a header whose value is UTF-8 text. */
  public Outgoing<K, V> withHeader(String name, String text) {
    return withHeaders(List.of(Header.of(name, text)));
  }

  /** Adds headers, after those that it has. */
  public Outgoing<K, V> withHeaders(List<Header> more) {
    List<Header> all = Stream.concat(headers.stream(), more.stream()).toList();
    return new Outgoing<>(topic, key, value, partition, timestampMillis, all);
  }
}
