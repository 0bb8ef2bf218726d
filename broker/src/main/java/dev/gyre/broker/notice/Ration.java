package dev.gyre.broker.notice;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** Allows so many lines a minute on each subject. Subjects beyond a limit count as one. */
public final class Ration {
  public static final long PERIOD_NANOS = Duration.ofMinutes(1).toNanos();
  public static final int MAX_SUBJECTS = 32;

  private final LongSupplier clock;
  private final int linesPerSubject;
  private final Map<String, Integer> used = new HashMap<>();
  private long periodNanos;

  /** Whether a line may be logged. */
  public enum Grant {
    YES,
    /** Yes, and no further one in this minute. */
    LAST,
    NO
  }

  public Ration(LongSupplier clock, int linesPerSubject) {
    this.clock = clock;
    this.linesPerSubject = linesPerSubject;
    periodNanos = clock.getAsLong();
  }

  public synchronized Grant take(String wanted) {
    long nowNanos = clock.getAsLong();
    if (nowNanos - periodNanos >= PERIOD_NANOS) {
      periodNanos = nowNanos;
      used.clear();
    }
    String subject = used.containsKey(wanted) || used.size() < MAX_SUBJECTS - 1 ? wanted : "";
    int lines = used.getOrDefault(subject, 0);
    if (lines == linesPerSubject) {
      return Grant.NO;
    }
    used.put(subject, lines + 1);
    return lines + 1 == linesPerSubject ? Grant.LAST : Grant.YES;
  }
}
