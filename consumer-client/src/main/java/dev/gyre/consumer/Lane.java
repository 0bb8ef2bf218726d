package dev.gyre.consumer;

import dev.gyre.client.TopicPartition;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.OffsetRange;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;

/**
 * The unfinished records of one partition. The oldest are in the window, where each waits only for
 * its key; the others wait for room there. It belongs to its {@link Schedule}.
 */
final class Lane {
  final TopicPartition partition;
  private final int windowSize;

  /** In the order of their offsets, as is the backlog. */
  private final Set<Task> window = new LinkedHashSet<>();

  private final Queue<Task> backlog = new ArrayDeque<>();
  private final Map<ByteBuffer, Task> lastOfKey = new HashMap<>();

  long bytes;
  int running;

  /** Whether it starts nothing any more. */
  boolean stopped;

  boolean paused;

  /**
   * Whether the outcomes of its running calls no longer count. Workers read it without the lock.
   */
  volatile boolean closed;

  Lane(TopicPartition partition, int windowSize) {
    this.partition = partition;
    this.windowSize = windowSize;
  }

  /** Adds to {@code ready} what can now run, as does {@link #finish}. */
  void add(Task task, Queue<Task> ready) {
    bytes += task.bytes;
    backlog.add(task);
    admit(ready);
  }

  void finish(Task task, Queue<Task> ready) {
    bytes -= task.bytes;
    window.remove(task);
    if (stopped) {
      return;
    }
    if (task.successor != null) {
      ready.add(task.successor);
    } else if (task.key != null) {
      lastOfKey.remove(task.key);
    }
    admit(ready);
  }

  /**
   * All that is finished. Each range follows a record that is or was in a window, so there are no
   * more ranges than a window has places.
   *
   * @param position up to which the partition has been read
   * @param inherited what earlier owners had finished, and the reader passes over
   */
  Bookmark bookmark(long position, Finished inherited) {
    Bookmark rest =
        inherited.bookmarkAt(backlog.isEmpty() ? position : backlog.element().raw.offset());
    if (window.isEmpty()) {
      return rest;
    }
    long first = window.iterator().next().raw.offset();
    var finished = new ArrayList<OffsetRange>();
    long from = first;
    for (Task task : window) {
      if (from < task.raw.offset()) {
        finished.add(new OffsetRange(from, task.raw.offset()));
      }
      from = task.raw.offset() + 1;
    }
    if (from < rest.offset()) {
      finished.add(new OffsetRange(from, rest.offset()));
    }
    finished.addAll(rest.finished());
    // Only a bookmark that no handler made can lead past the limit. What is cut off is repeated.
    return new Bookmark(first, finished.stream().limit(Groups.MAX_FINISHED_RANGES).toList());
  }

  private void admit(Queue<Task> ready) {
    while (!stopped && window.size() < windowSize && !backlog.isEmpty()) {
      Task task = backlog.remove();
      window.add(task);
      Task predecessor = task.key == null ? null : lastOfKey.put(task.key, task);
      if (predecessor == null) {
        ready.add(task);
      } else {
        predecessor.successor = task;
      }
    }
  }
}
