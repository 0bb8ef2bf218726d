package dev.gyre.bench;

import dev.gyre.cli.bench.Driver;
import dev.gyre.cli.bench.GroupDriver;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Kafka's consumer in a group, under the protocol that its settings name. */
final class KafkaMember implements GroupDriver.Member, ConsumerRebalanceListener {
  private final Consumer<byte[], byte[]> consumer;
  private final TopicPartition first;
  private final List<Long> from;
  private boolean closing;

  KafkaMember(Map<String, Object> tuning, String topic, String group, List<Long> from) {
    Map<String, Object> settings = new HashMap<>(tuning);
    settings.put("group.id", group);
    settings.put("enable.auto.commit", "false");
    settings.put("auto.offset.reset", "earliest");
    consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    consumer.subscribe(List.of(topic), this);
    this.from = from;
    first = new TopicPartition(topic, 0);
  }

  @Override
  public void poll(Duration timeout, Driver.Sink sink) {
    KafkaDriver.poll(consumer, timeout, sink);
  }

  @Override
  public void rewind() {
    consumer
        .assignment()
        .forEach(partition -> consumer.seek(partition, from.get(partition.partition())));
  }

  @Override
  public int share() {
    return consumer.assignment().size();
  }

  @Override
  public void commitAsync() {
    // One that meets a rebalance is refused, and the next makes up for it.
    consumer.commitAsync((offsets, failure) -> {});
  }

  @Override
  public void commit() {
    consumer.commitSync();
  }

  @Override
  public void commit(long offset) {
    consumer.commitSync(Map.of(first, new OffsetAndMetadata(offset)));
  }

  @Override
  public long committed() {
    // The first to ask can get the old answer to a question that a short poll did not wait for.
    consumer.committed(consumer.assignment());
    return consumer.committed(consumer.assignment()).values().stream()
        .filter(Objects::nonNull)
        .mapToLong(OffsetAndMetadata::offset)
        .sum();
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    if (!closing) {
      consumer.commitSync();
    }
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {}

  @Override
  public void close() {
    closing = true;
    consumer.close();
  }
}
