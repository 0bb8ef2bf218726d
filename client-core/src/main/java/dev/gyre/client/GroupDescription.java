package dev.gyre.client;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A consumer group's members, and how far it has got.
 *
 * @param partitions those in which it has an offset, and their descendants, by topic and partition
 */
public record GroupDescription(String group, List<Member> members, List<Partition> partitions) {
  /** The lag of all partitions together, as far as it is known. */
  public long lag() {
    return partitions.stream().mapToLong(place -> Math.max(0, place.lag())).sum();
  }

  public boolean knowsAllLag() {
    return partitions.stream().allMatch(place -> place.lag() >= 0);
  }

  /**
   * A member. Names need not be unique.
   *
   * @param address where it is connected from; empty while it is looking for a new coordinator
   */
  public record Member(UUID id, String name, String address) {}

  /** Whether a partition is the group's to read. Only on an elastic topic can it be otherwise. */
  public enum Stage {
    /** An ancestor has to be finished first. */
    WAITING,
    READABLE,
    /** It is sealed, and the group has committed all of it. */
    FINISHED
  }

  /**
   * The group's place in a partition. Start, end, lag and missed are -1 when its leader gave no
   * offsets, but a finished one has no lag and misses nothing. They count offsets, which in a
   * compacted topic can be more than the records.
   *
   * @param offset the first record that the group has not finished
   * @param lag the offsets from there to the end, less those that are finished
   * @param missed the offsets from there to the start: they were deleted before the group had them
   * @param owner the id of the member that reads it, or null
   * @param problem why its leader gave no offsets, or null
   */
  public record Partition(
      String topic,
      int partition,
      long offset,
      long startOffset,
      long endOffset,
      long lag,
      long missed,
      Stage stage,
      @Nullable UUID owner,
      @Nullable String problem) {
    public TopicPartition topicPartition() {
      return new TopicPartition(topic, partition);
    }
  }
}
