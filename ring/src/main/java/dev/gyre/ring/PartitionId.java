package dev.gyre.ring;

import java.util.Objects;

/** A partition's name, written {@code orders/3}. Sorts by topic, then by index. */
public record PartitionId(String topic, int index) implements Comparable<PartitionId> {
  /** Throws {@link IllegalArgumentException} for a negative index. */
  public PartitionId {
    Objects.requireNonNull(topic, "topic");
    if (index < 0) {
      throw new IllegalArgumentException(
          "There is no partition %s/%s: partitions are numbered from 0.".formatted(topic, index));
    }
  }

  @Override
  public int compareTo(PartitionId other) {
    int byTopic = topic.compareTo(other.topic);
    return byTopic != 0 ? byTopic : Integer.compare(index, other.index);
  }

  @Override
  public String toString() {
    return topic + "/" + index;
  }
}
