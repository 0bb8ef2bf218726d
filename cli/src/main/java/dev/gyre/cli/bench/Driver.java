package dev.gyre.cli.bench;

import java.time.Duration;
import java.util.List;

/** What the workloads need from a system, through its public clients. Failures are unchecked. */
public interface Driver extends AutoCloseable {
  /** Creates a topic. A replica count of 0 stands for the cluster's default. */
  void createTopic(String topic, int partitions, int replicas);

  void deleteTopic(String topic);

  /** Each partition's end offset, by partition. Waits until every partition serves. */
  List<Long> endOffsets(String topic);

  /** Opens an idempotent producer that reports the outcome of each record to {@code acks}. */
  Sender sender(String topic, Acks acks);

  /** Opens a consumer of all partitions, each at its offset. It fetches nothing until polled. */
  Receiver receiver(String topic, List<Long> from);

  @Override
  void close();

  /** A producer, used by one thread at a time. */
  interface Sender extends AutoCloseable {
    /** Sends without waiting for the outcome. Key and value are copied before it returns. */
    void send(byte[] key, byte[] value);

    /** The same, and runs {@code done} just before the outcome is reported. */
    void send(byte[] key, byte[] value, Runnable done);

    void flush();

    @Override
    void close();
  }

  /** A consumer, used by one thread at a time. */
  interface Receiver extends AutoCloseable {
    /** Hands the next records to the sink, waiting for the timeout at most. */
    void poll(Duration timeout, Sink sink);

    /** Returns to where it was opened, and again fetches nothing until polled. */
    void rewind();

    @Override
    void close();
  }

  /** Takes the records that a {@link Receiver} has read. */
  interface Sink {
    void accept(byte[] key, byte[] value);
  }
}
