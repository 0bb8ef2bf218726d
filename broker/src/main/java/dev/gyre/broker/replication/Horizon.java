package dev.gyre.broker.replication;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * How far readers may go in a log. It only advances. It ends before the log can be truncated, so a
 * reader that finds it still open after a read has read the right bytes. Any thread may use it.
 */
public final class Horizon {
  private final Set<Runnable> watchers = ConcurrentHashMap.newKeySet();
  private final boolean fixed;
  private volatile long offset;
  private volatile boolean ended;
  private volatile boolean complete;

  Horizon(long offset) {
    this(offset, false);
  }

  private Horizon(long offset, boolean fixed) {
    this.offset = offset;
    this.fixed = fixed;
  }

  /** One that never moves, so that a reader is finished when it gets there. */
  public static Horizon fixedAt(long offset) {
    return new Horizon(offset, true);
  }

  public boolean isFixed() {
    return fixed;
  }

  public long offset() {
    return offset;
  }

  public boolean hasEnded() {
    return ended;
  }

  /** Whether it is at the end of a sealed partition. */
  public boolean isComplete() {
    return complete;
  }

  /** The watcher runs after each advance and at the end, on any thread. It must not block. */
  public void watch(Runnable watcher) {
    watchers.add(watcher);
  }

  public boolean unwatch(Runnable watcher) {
    return watchers.remove(watcher);
  }

  void advance(long next) {
    if (next > offset) {
      offset = next;
      watchers.forEach(Runnable::run);
    }
  }

  void complete() {
    if (!complete) {
      complete = true;
      watchers.forEach(Runnable::run);
    }
  }

  void end() {
    ended = true;
    watchers.forEach(Runnable::run);
  }
}
