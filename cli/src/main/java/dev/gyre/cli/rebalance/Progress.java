package dev.gyre.cli.rebalance;

import dev.gyre.client.Adjustment;
import dev.gyre.client.Move;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Works out how far moves are. The cluster lists only unfinished ones, so one that has been seen
 * and is listed no more counts as done. It does no I/O.
 */
final class Progress {
  private static final long WINDOW_NANOS = Duration.ofSeconds(10).toNanos();

  /** A rate over less time than this is mostly noise. */
  private static final long LEAST_SPAN_NANOS = Duration.ofSeconds(1).toNanos();

  /** What a move counts for beside its bytes, so that empty partitions fill the bar too. */
  private static final long MOVE_WEIGHT_BYTES = 16 << 10;

  /**
   * How far it is. The counts take copies and adjustments together.
   *
   * @param fraction below 1 while anything is unfinished
   * @param bytesPerSecond over the last seconds, or null until it can be told
   * @param timeLeft null while nothing advances
   */
  record Reading(
      int done,
      int total,
      long copiedBytes,
      long totalBytes,
      double fraction,
      @Nullable Long bytesPerSecond,
      @Nullable Duration timeLeft) {}

  private record Key(String topic, int partition, List<Integer> to) {
    Key(Move move) {
      this(move.topic(), move.partition(), List.of(move.to()));
    }

    Key(Adjustment adjustment) {
      this(adjustment.topic(), adjustment.partition(), adjustment.to());
    }
  }

  /** The last that was known, which stands in while a broker does not answer. */
  private record Size(long bytes, long copied) {
    static final Size NONE = new Size(0, 0);
  }

  private record Sample(long nanos, long bytes, long work) {}

  private final Map<Key, Size> seen = new HashMap<>();
  private final ArrayDeque<Sample> samples = new ArrayDeque<>();
  private long totalBytes;

  Reading update(List<Move> moves, List<Adjustment> adjustments, long nowNanos) {
    long leftBytes = 0;
    for (Move move : moves) {
      var key = new Key(move);
      Size known = seen.getOrDefault(key, Size.NONE);
      var size =
          new Size(
              move.bytes() == Move.UNKNOWN ? known.bytes : move.bytes(),
              move.copied() == Move.UNKNOWN ? known.copied : move.copied());
      seen.put(key, size);
      totalBytes += size.bytes - known.bytes;
      leftBytes += Math.max(0, size.bytes - size.copied);
    }
    adjustments.forEach(adjustment -> seen.putIfAbsent(new Key(adjustment), Size.NONE));
    int open = moves.size() + adjustments.size();
    long totalWork = totalBytes + MOVE_WEIGHT_BYTES * seen.size();
    long leftWork = leftBytes + MOVE_WEIGHT_BYTES * open;
    var now = new Sample(nowNanos, totalBytes - leftBytes, totalWork - leftWork);
    Sample then = remember(now);
    double seconds = (now.nanos - then.nanos) / 1e9;
    boolean measured = now.nanos - then.nanos >= LEAST_SPAN_NANOS;
    return new Reading(
        seen.size() - open,
        seen.size(),
        now.bytes,
        totalBytes,
        totalWork == 0 ? 1 : (double) now.work / totalWork,
        measured ? Math.round(Math.max(0, now.bytes - then.bytes) / seconds) : null,
        measured && now.work > then.work
            ? Duration.ofSeconds((long) Math.ceil(leftWork * seconds / (now.work - then.work)))
            : null);
  }

  /** Returns the sample to compare it with: the latest that is a window old, or else the first. */
  private Sample remember(Sample now) {
    samples.addLast(now);
    Sample then = samples.removeFirst();
    while (!samples.isEmpty() && now.nanos - samples.getFirst().nanos >= WINDOW_NANOS) {
      then = samples.removeFirst();
    }
    samples.addFirst(then);
    return then;
  }
}
