package dev.gyre.consumer;

import dev.gyre.client.TopicPartition;
import java.util.List;

/**
 * Hears which partitions a member of a group owns. It is called inside {@link Consumer#poll},
 * before that takes any record, and never by {@link Consumer#close}. It may use the consumer,
 * except to poll or close it. What it throws, the poll throws.
 */
public interface GroupListener {
  /**
   * The partitions stand at the group's offsets, and may be moved or paused. If this throws, the
   * next poll calls it again, and nothing of them is read until then.
   */
  default void onGained(List<TopicPartition> partitions) {}

  /** The last chance to commit the partitions. They pass on when this returns or throws. */
  default void onRevoked(List<TopicPartition> partitions) {}

  /** The member has been evicted. Others may own the partitions already, so it cannot commit. */
  default void onLost(List<TopicPartition> partitions) {}

  /**
   * Earlier polls have returned all of these sealed partitions, whose children wait for a commit.
   * It is not called for a partition that is revoked first, nor for a handler.
   */
  default void onEnded(List<TopicPartition> partitions) {}
}
