package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Message;
import dev.gyre.producer.Outgoing;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** An elastic topic of one root, whose values count up from 0 under keys that repeat. */
final class Generations {
  static final int BATCH = 60;

  final String topic;
  private final LocalCluster cluster;
  private int written;

  Generations(LocalCluster cluster) {
    this.cluster = cluster;
    topic = cluster.newTopic(1, Map.of("elastic", "true"));
  }

  /** Four batches: in 0, in its children 1 and 2, in 2 and 1's children 3 and 4, in 3 and 5. */
  Generations grow() {
    return write().split(0).write().split(1).write().merge(4, 2).write();
  }

  /** Each record's time is its value, in seconds since 1970. */
  Generations write() {
    return write(Instant.ofEpochSecond(written));
  }

  /** The records' times rise by a second from this one. */
  Generations write(Instant first) {
    try (var producer = cluster.producer().connect()) {
      for (int i = 0; i < BATCH; i++) {
        String key = "key-" + i % 30;
        producer.send(Outgoing.of(topic, key, "" + written++).withTimestamp(first.plusSeconds(i)));
      }
    }
    return this;
  }

  Generations split(int partition) {
    cluster.admin().splitPartition(topic, partition);
    return this;
  }

  Generations merge(int one, int other) {
    cluster.admin().mergePartitions(topic, one, other);
    return this;
  }

  TopicPartition partition(int id) {
    return new TopicPartition(topic, id);
  }

  int written() {
    return written;
  }

  /** They are all that was written from this value on, each once, and each key's in order. */
  void assertAllFrom(int first, List<Message<String, String>> messages) {
    assertThat(messages)
        .extracting(message -> Integer.parseInt(message.value()))
        .containsExactlyInAnyOrderElementsOf(IntStream.range(first, written).boxed().toList());
    assertKeysInOrder(messages);
  }

  static void assertKeysInOrder(List<Message<String, String>> messages) {
    for (String key : messages.stream().map(Message::key).distinct().toList()) {
      assertThat(messages.stream().filter(message -> key.equals(message.key())))
          .extracting(message -> Integer.parseInt(message.value()))
          .as(key)
          .isSorted();
    }
  }
}
