package dev.gyre.broker.simulation;

import java.time.Duration;
import java.util.PriorityQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Simulated time, in microseconds. Events that are due together run in the order of their making.
 */
public final class Clock {
  public static final long MILLI = 1_000;
  public static final long SECOND = 1_000_000;

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private Consumer<String> trace;
  private long now;
  private long made;

  private record Event(long time, long order, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
    }
  }

  static long micros(Duration duration) {
    return duration.toNanos() / 1_000;
  }

  long now() {
    return now;
  }

  void after(long delay, Runnable action) {
    events.add(new Event(now + delay, made++, action));
  }

  public void run(long duration) {
    runUntil(() -> false, duration);
  }

  /**
   * Stops right after the event that makes the condition true. Returns false if none does in time.
   */
  public boolean runUntil(BooleanSupplier condition, long limit) {
    long end = now + limit;
    while (!condition.getAsBoolean()) {
      if (events.isEmpty() || events.peek().time > end) {
        now = end;
        return false;
      }
      Event next = events.remove();
      now = next.time;
      next.action.run();
    }
    return true;
  }

  void traceTo(Consumer<String> lines) {
    trace = lines;
  }

  /** The line is made only for a trace, so making it must change nothing. */
  void note(Supplier<String> line) {
    if (trace != null) {
      trace.accept("%3d.%06d %s".formatted(now / SECOND, now % SECOND, line.get()));
    }
  }
}
