package dev.gyre.cli.bench;

import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Position;
import dev.gyre.producer.Callback;
import dev.gyre.producer.Producer;
import dev.gyre.producer.Receipt;
import dev.gyre.ring.Member;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Gyre's clients, with their defaults. */
public final class GyreDriver implements GroupDriver {
  private final String servers;
  private final Credentials credentials;
  private final boolean futures;
  private final Admin admin;

  /** With {@code futures}, each completion hangs on a future instead of being a callback. */
  public GyreDriver(String servers, Credentials credentials, boolean futures) {
    this.credentials = credentials;
    this.futures = futures;
    this.servers = servers;
    admin = Admin.connect(servers, credentials);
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
        Producer.builder(servers, Serdes.bytes(), Serdes.bytes())
            .credentials(credentials)
            .connect();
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
  public Member member(String topic, String group, List<Long> from) {
    return GyreMember.join(consumer(), topic, group, from);
  }

  @Override
  public void close() {
    admin.close();
  }

  private Consumer.Builder<byte[], byte[]> consumer() {
    return Consumer.builder(servers, Serdes.bytes(), Serdes.bytes()).credentials(credentials);
  }

  private Consumer<byte[], byte[]> consumerAtEnd(String topic) {
    return consumer().topics(topic).from(Position.latest()).connect();
  }
}
