package dev.gyre.broker.elastic;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Since when something has been true of each subject, without a break. */
final class Streaks<T> {
  private Map<T, Long> sinceNanos = new HashMap<>();

  /** It is true of just these now. */
  void update(Collection<T> subjects, long nowNanos) {
    var next = new HashMap<T, Long>();
    subjects.forEach(subject -> next.put(subject, sinceNanos.getOrDefault(subject, nowNanos)));
    sinceNanos = next;
  }

  boolean hasLasted(T subject, Duration time, long nowNanos) {
    Long since = sinceNanos.get(subject);
    return since != null && nowNanos - since >= time.toNanos();
  }

  void end(T subject) {
    sinceNanos.remove(subject);
  }

  void endAll() {
    sinceNanos.clear();
  }
}
