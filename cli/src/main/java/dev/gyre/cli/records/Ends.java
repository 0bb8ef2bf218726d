package dev.gyre.cli.records;

import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import java.util.ArrayList;
import java.util.List;

/** The end offsets that one topic's partitions had at the start, for {@code --until-end}. */
final class Ends {
  private final Consumer<?, ?> consumer;
  private final long[] byPartition;
  private final List<TopicPartition> unfinished;

  /** Whether some partition may have reached its end since the last look. */
  private boolean worthALook = true;

  Ends(Consumer<?, ?> consumer) {
    this.consumer = consumer;
    unfinished = new ArrayList<>(consumer.assignment());
    byPartition = new long[unfinished.get(unfinished.size() - 1).partition() + 1];
    consumer.endOffsets().forEach((partition, end) -> byPartition[partition.partition()] = end);
  }

  boolean include(Message<?, ?> message) {
    worthALook |= message.offset() + 1 >= byPartition[message.partition()];
    return message.offset() < byPartition[message.partition()];
  }

  /** Pauses the partitions that have reached their ends, and says whether all have. */
  boolean reached() {
    if (!worthALook) {
      return false;
    }
    worthALook = false;
    List<TopicPartition> done = new ArrayList<>();
    unfinished.removeIf(
        partition ->
            consumer.position(partition) >= byPartition[partition.partition()]
                && done.add(partition));
    consumer.pause(done);
    return unfinished.isEmpty();
  }
}
