package dev.gyre.cli.records;

import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds one consumer to the end offsets that a topic had at the start, for {@code --until-end}. */
final class Ends {
  private final long[] byPartition;

  /** Those of the consumer's partitions that were short of their ends. Null once that is stale. */
  private @Nullable List<TopicPartition> unfinished;

  /** Whether some partition may have reached its end since the last look. */
  private boolean worthALook = true;

  Ends(Map<TopicPartition, Long> ends) {
    byPartition =
        new long[ends.keySet().stream().mapToInt(TopicPartition::partition).max().orElse(0) + 1];
    ends.forEach((partition, end) -> byPartition[partition.partition()] = end);
  }

  boolean include(Message<?, ?> message) {
    long end = of(message.partition());
    worthALook |= message.offset() + 1 >= end;
    return message.offset() < end;
  }

  /** A position also moves with no record, over what compaction or retention has removed. */
  void onQuiet() {
    worthALook = true;
  }

  void onNewAssignment() {
    unfinished = null;
    worthALook = true;
  }

  /** Pauses the consumer's partitions that have reached their ends, and says whether all have. */
  boolean reached(Consumer<?, ?> consumer) {
    if (unfinished == null) {
      unfinished = new ArrayList<>(consumer.assignment());
    }
    if (worthALook) {
      worthALook = false;
      List<TopicPartition> done = new ArrayList<>();
      unfinished.removeIf(
          partition ->
              consumer.position(partition) >= of(partition.partition()) && done.add(partition));
      consumer.pause(done);
    }
    return unfinished.isEmpty();
  }

  /** A topic that has been created again may have more partitions. */
  private long of(int partition) {
    return partition < byPartition.length ? byPartition[partition] : 0;
  }
}
