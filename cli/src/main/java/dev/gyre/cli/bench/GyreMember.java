package dev.gyre.cli.bench;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.GroupListener;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/** Gyre's consumer in a group, with its defaults. */
final class GyreMember extends GyreReceiver implements GroupDriver.Member {
  private final TopicPartition first;

  private GyreMember(Consumer<byte[], byte[]> consumer, String topic, List<Long> from) {
    super(consumer, from);
    first = new TopicPartition(topic, 0);
  }

  static GyreMember join(
      Consumer.Builder<byte[], byte[]> builder, String topic, String group, List<Long> from) {
    var commit = new AtomicReference<Runnable>(() -> {});
    Consumer<byte[], byte[]> consumer =
        builder
            .group(group)
            .topics(topic)
            .listener(
                new GroupListener() {
                  @Override
                  public void onRevoked(List<TopicPartition> partitions) {
                    requireNonNull(commit.get()).run();
                  }
                })
            .connect();
    commit.set(consumer::commit);
    return new GyreMember(consumer, topic, from);
  }

  @Override
  public int share() {
    return consumer.assignment().size();
  }

  @Override
  public void commitAsync() {
    consumer.commitAsync();
  }

  @Override
  public void commit() {
    consumer.commit();
  }

  @Override
  public void commit(long offset) {
    consumer.commit(Map.of(first, offset));
  }

  @Override
  public long committed() {
    return consumer.committed().values().stream().mapToLong(Long::longValue).sum();
  }
}
