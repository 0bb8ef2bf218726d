package dev.gyre.client;

import dev.gyre.protocol.message.RingInfo;
import java.util.List;

/**
 * The unfinished moves. Both lists are by topic and partition.
 *
 * @param planning whether a plan is due or being stored, so that moves may be missing
 * @param paused whether automatic moves have been stopped by a cancel
 * @param cancelled whether the latest order was a cancel, so that moves may have ended unfinished
 * @param throttle bytes a second for each broker, or {@link #UNLIMITED}
 * @param dropping the running brokers that have yet to delete a copy that has been replaced
 * @param notes what an operator should know, such as why lost brokers are not being replaced
 */
public record RebalanceStatus(
    List<Move> moves,
    List<Adjustment> adjustments,
    boolean planning,
    boolean paused,
    boolean cancelled,
    long throttle,
    List<Integer> dropping,
    RingInfo ring,
    List<String> notes) {
  public static final long UNLIMITED = Long.MAX_VALUE;

  /** Whether nothing is being planned, moved or dropped. */
  public boolean isDone() {
    return !planning && moves.isEmpty() && adjustments.isEmpty() && dropping.isEmpty();
  }

  /** Whether the partition has an unfinished move or adjustment. */
  public boolean isMoving(String topic, int partition) {
    return moves.stream().anyMatch(one -> one.partition() == partition && one.topic().equals(topic))
        || adjustments.stream()
            .anyMatch(one -> one.partition() == partition && one.topic().equals(topic));
  }
}
