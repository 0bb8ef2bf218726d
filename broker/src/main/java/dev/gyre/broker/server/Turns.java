package dev.gyre.broker.server;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * The order in which streams are served. Live ones and those with a backlog take alternate rounds,
 * so a refill of a thousand partitions holds no commit up by more than one round, and still ends.
 */
final class Turns<T> {
  private final ArrayDeque<T> live = new ArrayDeque<>();
  private final ArrayDeque<T> behind = new ArrayDeque<>();

  /** Whether the last round was one of live streams. */
  private boolean liveLast;

  int size() {
    return live.size() + behind.size();
  }

  boolean isEmpty() {
    return size() == 0;
  }

  void add(T stream, boolean isLive) {
    (isLive ? live : behind).add(stream);
  }

  void removeIf(Predicate<T> unwanted) {
    live.removeIf(unwanted);
    behind.removeIf(unwanted);
  }

  /** The next round. It is empty only if no wanted stream is left. */
  List<T> take(int max, Predicate<T> wanted) {
    var round = new ArrayList<T>();
    while (round.isEmpty() && !isEmpty()) {
      liveLast = !liveLast;
      for (T stream; round.size() < max && (stream = (liveLast ? live : behind).poll()) != null; ) {
        if (wanted.test(stream)) {
          round.add(stream);
        }
      }
    }
    return round;
  }

  /** Gives streams of the last round their places back. */
  void putBack(List<T> unserved) {
    for (int i = unserved.size() - 1; i >= 0; i--) {
      (liveLast ? live : behind).addFirst(unserved.get(i));
    }
  }
}
