package dev.gyre.consumer;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.Serde;
import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.Address;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Reads whole topics or chosen partitions, each partition in order. Brokers push committed records
 * ahead of {@link #poll}, up to the size of the buffer, and every batch's checksum is verified. It
 * follows a partition across restarts and failovers with no gap and no repeat.
 *
 * <p>One thread at a time may use it. Any thread may call {@link #wakeup}. The caller closes it.
 */
public final class Consumer<K, V> implements AutoCloseable {
  private final ClusterLink link;
  private final Inbox inbox = new Inbox();
  private final Assignment assignment;
  private final MessageReader<K, V> reader;
  private final AtomicBoolean inUse = new AtomicBoolean();
  private boolean closed;

  private Consumer(Builder<K, V> builder, ClusterLink link) {
    this.link = link;
    var fetcher = new Fetcher(link, inbox, builder.bufferBytes, builder.timeout);
    assignment = new Assignment(link, fetcher, builder.timeout);
    reader = new MessageReader<>(inbox, assignment, builder.keys, builder.values);
  }

  /**
   * Starts to describe a consumer. {@code servers} is {@code HOST:PORT[,...]}; any broker will do.
   */
  public static <K, V> Builder<K, V> builder(String servers, Serde<K> keys, Serde<V> values) {
    return new Builder<>(servers, keys, values);
  }

  /**
   * Returns the next records as soon as there are any, or none after the timeout or a {@link
   * #wakeup}. A poll that throws has taken no record, and the consumer can be polled again.
   *
   * @throws UnreadableRecordException if a serde fails
   * @throws GyreException if a partition is corrupt, deleted, or out of reach for the timeout that
   *     the consumer was built with
   */
  public List<Message<K, V>> poll(Duration timeout) {
    return exclusively(() -> reader.read(Deadline.after(timeout)));
  }

  /** Makes the poll that is waiting return, or else the next one that would wait. */
  public void wakeup() {
    inbox.wakeup();
  }

  /** The partitions that it reads, paused or not, in order. */
  public List<TopicPartition> assignment() {
    return exclusively(assignment::partitions);
  }

  /** The offset of the next record that a poll will return from the partition. */
  public long position(TopicPartition partition) {
    return exclusively(() -> assignment.position(partition));
  }

  /** Asks the owners for the offset after each assigned partition's last committed record. */
  public Map<TopicPartition, Long> endOffsets() {
    return exclusively(() -> assignment.resolve(assignment.partitions(), Position.latest()));
  }

  /** Like {@link #seek(Collection, Position)}, for one partition. */
  public void seek(TopicPartition partition, Position position) {
    seek(List.of(partition), position);
  }

  /**
   * Moves partitions to a position. It blocks while it asks their owners where that is.
   *
   * @throws GyreException if an offset is out of range or an owner out of reach; none has moved
   *     then
   */
  public void seek(Collection<TopicPartition> partitions, Position position) {
    runExclusively(() -> assignment.seek(partitions, position));
  }

  /** Stops the partitions at their positions. They take no memory while they are paused. */
  public void pause(Collection<TopicPartition> partitions) {
    runExclusively(() -> assignment.setPaused(partitions, true));
  }

  public void resume(Collection<TopicPartition> partitions) {
    runExclusively(() -> assignment.setPaused(partitions, false));
  }

  @Override
  public void close() {
    if (!closed) {
      runExclusively(
          () -> {
            closed = true;
            link.close();
            reader.close();
          });
    }
  }

  private void runExclusively(Runnable action) {
    exclusively(
        () -> {
          action.run();
          return this;
        });
  }

  /** Batches live in pooled memory, so a race would show other bytes instead of just failing. */
  private <T> T exclusively(Supplier<T> action) {
    if (inUse.getAndSet(true)) {
      throw new IllegalStateException(
          "Another thread is using the consumer. Only wakeup() is thread-safe.");
    }
    try {
      if (closed) {
        throw new IllegalStateException("The consumer is closed.");
      }
      return action.get();
    } finally {
      inUse.set(false);
    }
  }

  /** The options of a consumer. It needs at least one topic or partition. */
  public static final class Builder<K, V> {
    private static final int MIN_BUFFER_BYTES = 64 << 10;

    private final List<Address> servers;
    private final Serde<K> keys;
    private final Serde<V> values;
    private final Set<String> topics = new LinkedHashSet<>();
    private final Set<TopicPartition> partitions = new LinkedHashSet<>();
    private Position from = Position.earliest();
    private int bufferBytes = 4 << 20;
    private Duration timeout = Duration.ofMinutes(2);

    private Builder(String servers, Serde<K> keys, Serde<V> values) {
      this.servers = Address.parseAll(servers);
      this.keys = requireNonNull(keys, "keys");
      this.values = requireNonNull(values, "values");
    }

    /** Adds every partition of the topics. */
    public Builder<K, V> topics(String... names) {
      topics.addAll(List.of(names));
      return this;
    }

    /** Adds some partitions of a topic. */
    public Builder<K, V> partitions(String topic, int... ids) {
      Arrays.stream(ids).forEach(id -> partitions.add(new TopicPartition(topic, id)));
      return this;
    }

    /**
     * Where every partition starts: the earliest record by default. It is settled on connecting.
     */
    public Builder<K, V> from(Position position) {
      this.from = requireNonNull(position, "position");
      return this;
    }

    /**
     * How far each broker may push ahead of the polls: 4 MB by default, 64 KB at least. One
     * partition can take a quarter of it.
     */
    public Builder<K, V> bufferBytes(int bytes) {
      if (bytes < MIN_BUFFER_BYTES) {
        throw new IllegalArgumentException(
            "The buffer needs at least " + MIN_BUFFER_BYTES + " bytes, and got " + bytes + ".");
      }
      this.bufferBytes = bytes;
      return this;
    }

    /** How long a partition may be out of reach before a call throws: 2 minutes by default. */
    public Builder<K, V> timeout(Duration timeout) {
      this.timeout = Deadline.checkPositive("timeout", timeout);
      return this;
    }

    /**
     * Connects, and finds each partition's start.
     *
     * @throws GyreException if no server is a broker, or a topic or partition does not exist
     */
    public Consumer<K, V> connect() {
      if (topics.isEmpty() && partitions.isEmpty()) {
        throw new IllegalStateException("Name what to read, with topics(...) or partitions(...).");
      }
      var consumer = new Consumer<>(this, ClusterLink.connect(servers, "gyre-consumer"));
      try {
        consumer.assignment.start(topics, partitions, from);
        return consumer;
      } catch (RuntimeException e) {
        consumer.close();
        throw e;
      }
    }
  }
}
