package dev.gyre.consumer;

import dev.gyre.client.TopicPartition;
import dev.gyre.protocol.Header;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record that has been read.
 *
 * @param timestamp milliseconds since 1970, by the producer's clock or choice
 * @param headers unmodifiable, in the order sent
 */
public record Message<K, V>(
    String topic,
    int partition,
    long offset,
    long timestamp,
    @Nullable K key,
    @Nullable V value,
    List<Header> headers) {
  public TopicPartition topicPartition() {
    return new TopicPartition(topic, partition);
  }
}
