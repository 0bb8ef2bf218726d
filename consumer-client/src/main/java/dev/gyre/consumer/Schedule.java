package dev.gyre.consumer;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.TopicPartition;
import dev.gyre.protocol.message.Bookmark;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a handler's records runs next, and how much more to read. It has no thread, lock
 * or clock.
 */
final class Schedule {
  /**
   * Its limits.
   *
   * @param window the unfinished records of a partition that may overtake each other
   * @param readyTarget it wants more records while fewer than this many could run
   * @param memoryBytes shared evenly by the partitions. A poll may overshoot a share, so the hard
   *     limit is twice this.
   */
  record Limits(
      int window,
      int readyTarget,
      long memoryBytes,
      long firstPauseNanos,
      long longestPauseNanos) {}

  /** The partitions whose reading is to stop, and to go on. */
  record Flow(List<TopicPartition> pause, List<TopicPartition> resume) {}

  private final Limits limits;
  private final Map<TopicPartition, Lane> lanes = new HashMap<>();

  /** Closed while calls were running. A partition that comes back waits for those. */
  private final Map<TopicPartition, Integer> strayCalls = new HashMap<>();

  private final ArrayDeque<Task> ready = new ArrayDeque<>();
  private final Queue<Task> retries =
      new PriorityQueue<>((one, other) -> Long.signum(one.dueNanos - other.dueNanos));
  private long bytes;
  private int running;
  private boolean stopped;
  private boolean lastWasRetry;

  Schedule(Limits limits) {
    this.limits = limits;
  }

  void open(TopicPartition partition) {
    var lane = new Lane(partition, limits.window);
    lane.stopped = stopped;
    lanes.put(partition, lane);
  }

  /** Starts nothing more of the partition. Returns whether none of it is running. */
  boolean stop(TopicPartition partition) {
    Lane lane = lane(partition);
    if (!lane.stopped) {
      lane.stopped = true;
      ready.removeIf(task -> task.lane.stopped);
      retries.removeIf(task -> task.lane.stopped);
    }
    return lane.running == 0;
  }

  /** Starts nothing more at all. Returns whether nothing is running. */
  boolean stop() {
    stopped = true;
    lanes.values().forEach(lane -> lane.stopped = true);
    ready.clear();
    retries.clear();
    return running == 0;
  }

  void close(TopicPartition partition) {
    Lane lane = lane(partition);
    if (!stop(partition)) {
      strayCalls.merge(partition, lane.running, Integer::sum);
    }
    bytes -= lane.bytes;
    lane.closed = true;
    lanes.remove(partition);
  }

  void closeAll() {
    List.copyOf(lanes.keySet()).forEach(this::close);
  }

  void add(Message<byte[], byte[]> raw) {
    var task = new Task(lane(raw.topicPartition()), raw);
    bytes += task.bytes;
    task.lane.add(task, ready);
  }

  /**
   * Begins an attempt, if one can begin. Retries that are due take turns with first attempts:
   * others wait for them, but enough slow failures would leave no time for anything else.
   */
  @Nullable Task next(long nowNanos) {
    boolean retry = nanosUntilRetry(nowNanos) <= 0 && (!lastWasRetry || ready.isEmpty());
    Task task = retry ? retries.poll() : ready.poll();
    if (task != null) {
      lastWasRetry = retry;
      task.attempts += task.attempts < Integer.MAX_VALUE ? 1 : 0;
      task.lane.running++;
      running++;
    }
    return task;
  }

  /** Ends an attempt. */
  void onEnded(Task task, boolean finished, long nowNanos) {
    Lane lane = task.lane;
    lane.running--;
    running--;
    if (!lane.equals(lanes.get(lane.partition))) {
      strayCalls.computeIfPresent(lane.partition, (key, calls) -> calls == 1 ? null : calls - 1);
    } else if (finished) {
      bytes -= task.bytes;
      lane.finish(task, ready);
    } else if (!lane.stopped) {
      double pauseNanos = Math.scalb((double) limits.firstPauseNanos, task.attempts - 1);
      task.dueNanos = nowNanos + (long) Math.min((double) limits.longestPauseNanos, pauseNanos);
      retries.add(task);
    }
  }

  long nanosUntilRetry(long nowNanos) {
    return retries.isEmpty() ? Long.MAX_VALUE : retries.element().dueNanos - nowNanos;
  }

  boolean hasWaiting() {
    return !ready.isEmpty() || !retries.isEmpty();
  }

  /** Not reading costs nothing: brokers push no more than the consumer's buffer. */
  boolean isHungry() {
    return !stopped && ready.size() < limits.readyTarget && bytes < 2 * limits.memoryBytes;
  }

  /**
   * The changes since the last call. A pause drops what was pushed ahead, so a partition goes on
   * only once half of its share is free.
   */
  Flow steer() {
    var flow = new Flow(new ArrayList<>(), new ArrayList<>());
    for (Lane lane : lanes.values()) {
      long share = limits.memoryBytes / lanes.size();
      boolean pause =
          lane.stopped
              || strayCalls.containsKey(lane.partition)
              || lane.bytes > (lane.paused ? share / 2 : share);
      if (pause != lane.paused) {
        lane.paused = pause;
        (pause ? flow.pause : flow.resume).add(lane.partition);
      }
    }
    return flow;
  }

  /** See {@link Lane#bookmark}. */
  Bookmark bookmark(TopicPartition partition, long position, Finished inherited) {
    return lane(partition).bookmark(position, inherited);
  }

  private Lane lane(TopicPartition partition) {
    return requireNonNull(lanes.get(partition));
  }
}
