package dev.gyre.cli.bench;

import static java.util.Objects.requireNonNullElse;

import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import dev.gyre.consumer.Position;
import java.time.Duration;
import java.util.List;

/** Once rewound it stays paused until polled, or the broker would push before the clock starts. */
class GyreReceiver implements Driver.Receiver {
  private static final byte[] ABSENT = {};

  final Consumer<byte[], byte[]> consumer;
  private final List<Long> from;
  private boolean paused;

  GyreReceiver(Consumer<byte[], byte[]> consumer, List<Long> from) {
    this.consumer = consumer;
    this.from = from;
  }

  @Override
  public void poll(Duration timeout, Driver.Sink sink) {
    if (paused) {
      consumer.resume(consumer.assignment());
      paused = false;
    }
    for (Message<byte[], byte[]> message : consumer.poll(timeout)) {
      sink.accept(
          requireNonNullElse(message.key(), ABSENT), requireNonNullElse(message.value(), ABSENT));
    }
  }

  @Override
  public void rewind() {
    consumer.pause(consumer.assignment());
    paused = true;
    for (TopicPartition partition : consumer.assignment()) {
      // The children of a split come after the partitions that there were.
      consumer.seek(
          partition,
          Position.offset(
              partition.partition() < from.size() ? from.get(partition.partition()) : 0));
    }
  }

  @Override
  public void close() {
    consumer.close();
  }
}
