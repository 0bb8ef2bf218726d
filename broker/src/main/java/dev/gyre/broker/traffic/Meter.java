package dev.gyre.broker.traffic;

import dev.gyre.protocol.batch.RecordCursor;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.PartitionTraffic;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One partition's traffic in the current window and the one before. Thread-safe. */
final class Meter {
  /** A rate is never the mean of less, or the first batch would look like a flood. */
  private static final long MIN_NANOS = Duration.ofSeconds(1).toNanos();

  private Window previous;
  private Window current;

  private static final class Window {
    final long startNanos;
    long bytes;
    @Nullable KeySample keys;

    Window(long startNanos) {
      this.startNanos = startNanos;
    }
  }

  Meter(long nowNanos) {
    previous = new Window(nowNanos);
    current = new Window(nowNanos);
  }

  synchronized void add(int bytes) {
    current.bytes += bytes;
  }

  /** Takes the records that the cursor has left, each standing for {@code scale} like it. */
  synchronized void sample(RecordCursor records, double scale) {
    KeySample keys = current.keys == null ? new KeySample() : current.keys;
    current.keys = keys;
    while (records.next()) {
      keys.add(records.key(), Math.round(scale * Math.max(1, records.contentBytes())));
    }
  }

  /** With {@code afterPause}, the current window is too old to keep. */
  synchronized void turn(long startNanos, boolean afterPause) {
    previous =
        afterPause
            ? new Window(
                Math.max(current.startNanos - startNanos, -Traffic.WINDOW_NANOS) + startNanos)
            : current;
    current = new Window(startNanos);
  }

  synchronized PartitionTraffic read(
      PartitionRef partition, int epoch, long logBytes, boolean withKeys, long nowNanos) {
    long nanos = nowNanos - previous.startNanos;
    KeySample keys = withKeys ? keysOfBoth() : null;
    return new PartitionTraffic(
        partition,
        epoch,
        Math.round(1e9 * (previous.bytes + current.bytes) / Math.max(MIN_NANOS, nanos)),
        Duration.ofNanos(nanos).toMillis(),
        logBytes,
        keys == null ? PartitionTraffic.NO_CUT : keys.median(),
        keys == null ? List.of() : keys.heavyKeys());
  }

  private KeySample keysOfBoth() {
    var keys = new KeySample();
    Stream.of(previous.keys, current.keys).filter(Objects::nonNull).forEach(keys::addAll);
    return keys;
  }
}
