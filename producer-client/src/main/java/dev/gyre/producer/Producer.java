package dev.gyre.producer;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.Credentials;
import dev.gyre.client.Serde;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.Header;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Sends records to their partitions' owners. Thread-safe: share one, and close it when done.
 *
 * <p>It sends at once when it is idle, and batches while requests are in flight. It retries until
 * the delivery timeout, and a retried record is stored once. Records that one thread sends with the
 * same key are stored in that order, also across the splits and merges of an elastic topic.
 *
 * <p>Futures complete on a thread that does no I/O, in order within a partition. A callback that
 * blocks is left behind after half a second, and later ones run on a new thread.
 */
public final class Producer<K, V> implements AutoCloseable {
  private final Serde<K> keys;
  private final Serde<V> values;
  private final Accumulator accumulator;

  private Producer(Builder<K, V> builder) {
    keys = builder.keys;
    values = builder.values;
    accumulator =
        new Accumulator(
            ClusterLink.connect(builder.servers, builder.credentials, "gyre-producer"),
            builder.compression,
            builder.bufferBytes,
            builder.deliveryTimeout);
  }

  /**
   * Starts to describe a producer. {@code servers} is {@code HOST:PORT[,...]}; any broker will do.
   */
  public static <K, V> Builder<K, V> builder(String servers, Serde<K> keys, Serde<V> values) {
    return new Builder<>(servers, keys, values);
  }

  /**
   * Sends a record to the partition of its key. Records without a key take turns, 16 KB at a time.
   *
   * <p>It blocks, for the delivery timeout at most, while the buffer is full and while it looks a
   * topic up for the first time. Key and value are copied before it returns.
   *
   * @return completes when the record is committed, or fails with a {@link SendException} that says
   *     whether it may have been stored
   * @throws IllegalStateException if the producer is closed
   */
  public CompletableFuture<Receipt> send(String topic, @Nullable K key, @Nullable V value) {
    var promise = new Promise();
    send(topic, key, value, promise);
    return promise;
  }

  /**
   * Like {@link #send(String, Object, Object)}, with headers, a timestamp or a chosen partition.
   */
  public CompletableFuture<Receipt> send(Outgoing<K, V> record) {
    var promise = new Promise();
    send(record, promise);
    return promise;
  }

  /**
   * Like {@link #send(String, Object, Object)}, without a future. At millions of small records a
   * second, making and completing those is a third of the client's work. A record that is refused
   * at once gets its callback on the calling thread.
   */
  public void send(String topic, @Nullable K key, @Nullable V value, Callback callback) {
    send(
        topic, Outgoing.ANY_PARTITION, System.currentTimeMillis(), key, value, List.of(), callback);
  }

  /** Like {@link #send(Outgoing)}, without a future. */
  public void send(Outgoing<K, V> record, Callback callback) {
    long timestampMillis =
        record.timestampMillis == Outgoing.NOW
            ? System.currentTimeMillis()
            : record.timestampMillis;
    send(
        record.topic,
        record.partition,
        timestampMillis,
        record.key,
        record.value,
        record.headers,
        callback);
  }

  private void send(
      String topic,
      int partition,
      long timestampMillis,
      @Nullable K key,
      @Nullable V value,
      List<Header> headers,
      Callback callback) {
    accumulator.add(
        topic,
        partition,
        timestampMillis,
        key == null ? null : keys.serialize(key),
        value == null ? null : values.serialize(value),
        BatchWriter.flatten(headers),
        requireNonNull(callback, "callback"));
  }

  /**
   * Waits until the futures of all earlier sends are complete. In a callback it waits only until
   * their outcomes are known.
   *
   * @throws dev.gyre.protocol.GyreException if a send has failed, on any thread, that no flush has
   *     reported or that may be one of this thread's since its last flush
   */
  public void flush() {
    accumulator.flush();
  }

  /** Flushes, and frees the producer's threads and memory even if that throws. */
  @Override
  public void close() {
    accumulator.close();
  }

  /** The options of a producer. The defaults suit most uses. */
  public static final class Builder<K, V> {
    private static final long MIN_BUFFER_BYTES = 1 << 20;

    private final List<Address> servers;
    private final Serde<K> keys;
    private final Serde<V> values;
    private Credentials credentials = Credentials.none();
    private Compression compression = Compression.NONE;
    private long bufferBytes = 32 << 20;
    private Duration deliveryTimeout = Duration.ofMinutes(2);

    private Builder(String servers, Serde<K> keys, Serde<V> values) {
      this.servers = Address.parseAll(servers);
      this.keys = requireNonNull(keys, "keys");
      this.values = requireNonNull(values, "values");
    }

    /** How it logs in to a secured cluster. */
    public Builder<K, V> credentials(Credentials credentials) {
      this.credentials = requireNonNull(credentials, "credentials");
      return this;
    }

    /** None by default. A batch that would not shrink is sent as it is. */
    public Builder<K, V> compression(Compression compression) {
      this.compression = requireNonNull(compression, "compression");
      return this;
    }

    /**
     * The direct memory for records that are not yet acknowledged: 32 MB by default, 1 MB at least.
     * A record that is larger waits until the buffer is empty, and goes alone.
     */
    public Builder<K, V> bufferBytes(long bytes) {
      if (bytes < MIN_BUFFER_BYTES) {
        throw new IllegalArgumentException(
            "The buffer needs at least " + MIN_BUFFER_BYTES + " bytes, and got " + bytes + ".");
      }
      this.bufferBytes = bytes;
      return this;
    }

    /** How long a record is retried: 2 minutes by default, 15 at most. */
    public Builder<K, V> deliveryTimeout(Duration timeout) {
      if (timeout.compareTo(Limits.MAX_DELIVERY_TIMEOUT) > 0) {
        throw new IllegalArgumentException(
            "The delivery timeout can be %d minutes at most, and is %s."
                .formatted(Limits.MAX_DELIVERY_TIMEOUT.toMinutes(), timeout));
      }
      this.deliveryTimeout = Deadline.checkPositive("delivery timeout", timeout);
      return this;
    }

    /**
     * Connects, or throws {@link dev.gyre.protocol.GyreException} within seconds if none of the
     * servers is a broker.
     */
    public Producer<K, V> connect() {
      // A codec whose native library cannot load should say so here, not on the I/O thread.
      new BatchWriter(ByteBuffer.allocate(RecordBatch.HEADER_BYTES)).finish(compression);
      return new Producer<>(this);
    }
  }
}
