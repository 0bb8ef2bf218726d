package dev.gyre.cli.records;

import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Consumer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Watches the partitions of {@code --partition} for their seals, after which nothing comes. */
final class Seals {
  private final Consumer<?, ?> consumer;
  private final java.util.function.Consumer<String> notes;
  private final List<TopicPartition> unfinished;

  Seals(Consumer<?, ?> consumer, java.util.function.Consumer<String> notes) {
    this.consumer = consumer;
    this.notes = notes;
    unfinished = new ArrayList<>(consumer.assignment());
  }

  /** Tells of each partition that has been read to its seal, and says whether all have. */
  boolean reached() {
    unfinished.removeIf(this::tellIfFinished);
    return unfinished.isEmpty();
  }

  private boolean tellIfFinished(TopicPartition partition) {
    List<Integer> successors = consumer.successors(partition);
    if (successors.isEmpty()) {
      return false;
    }
    notes.accept(
        "%s is sealed, and continues as %s %s."
            .formatted(
                partition,
                successors.size() == 1 ? "partition" : "partitions",
                successors.stream().map(String::valueOf).collect(Collectors.joining(" and "))));
    return true;
  }
}
