package dev.gyre.cli.bench;

import static java.util.Objects.requireNonNullElse;

import dev.gyre.client.Admin;
import dev.gyre.client.Serdes;
import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import dev.gyre.consumer.Position;
import dev.gyre.producer.Callback;
import dev.gyre.producer.Producer;
import dev.gyre.producer.Receipt;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Gyre's clients, with their defaults. */
public final class GyreDriver implements Driver {
  private static final byte[] ABSENT = {};

  private final String servers;
  private final boolean futures;
  private final Admin admin;

  /** With {@code futures}, each completion hangs on a future instead of being a callback. */
  public GyreDriver(String servers, boolean futures) {
    this.futures = futures;
    this.servers = servers;
    admin = Admin.connect(servers);
  }

  @Override
  public void createTopic(String topic, int partitions, int replicas) {
    admin.createTopic(topic, partitions, replicas, Map.of());
  }

  @Override
  public void deleteTopic(String topic) {
    admin.deleteTopic(topic);
  }

  @Override
  public List<Long> endOffsets(String topic) {
    try (Consumer<byte[], byte[]> consumer = consumerAtEnd(topic)) {
      return consumer.assignment().stream().map(consumer::position).toList();
    }
  }

  @Override
  public Sender sender(String topic, Acks acks) {
    Producer<byte[], byte[]> producer =
        Producer.builder(servers, Serdes.bytes(), Serdes.bytes()).connect();
    Callback completion = (receipt, failure) -> acks.add(failure);
    BiConsumer<Receipt, @Nullable Throwable> onFuture = (receipt, failure) -> acks.add(failure);
    return new Sender() {
      @Override
      public void send(byte[] key, byte[] value) {
        if (futures) {
          producer.send(topic, key, value).whenComplete(onFuture);
        } else {
          producer.send(topic, key, value, completion);
        }
      }

      @Override
      public void send(byte[] key, byte[] value, Runnable done) {
        producer.send(
            topic,
            key,
            value,
            (receipt, failure) -> {
              done.run();
              acks.add(failure);
            });
      }

      @Override
      public void flush() {
        producer.flush();
      }

      @Override
      public void close() {
        producer.close();
      }
    };
  }

  @Override
  public Receiver receiver(String topic, List<Long> from) {
    var receiver = new GyreReceiver(consumerAtEnd(topic), from);
    receiver.rewind();
    return receiver;
  }

  @Override
  public void close() {
    admin.close();
  }

  private Consumer<byte[], byte[]> consumerAtEnd(String topic) {
    return Consumer.builder(servers, Serdes.bytes(), Serdes.bytes())
        .topics(topic)
        .from(Position.latest())
        .connect();
  }

  /** Stays paused until it is polled, or the broker would push records before the clock starts. */
  private static final class GyreReceiver implements Receiver {
    private final Consumer<byte[], byte[]> consumer;
    private final List<Long> from;
    private boolean paused;

    GyreReceiver(Consumer<byte[], byte[]> consumer, List<Long> from) {
      this.consumer = consumer;
      this.from = from;
    }

    @Override
    public void poll(Duration timeout, Sink sink) {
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
        consumer.seek(partition, Position.offset(from.get(partition.partition())));
      }
    }

    @Override
    public void close() {
      consumer.close();
    }
  }
}
