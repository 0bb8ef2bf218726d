package dev.gyre.broker.upkeep;

import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.broker.settings.TopicSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.WeakHashMap;

/** Finds where a log should start. It blocks, and is for one thread. */
public final class Retention {
  /**
   * Looking inside a segment reads the disk, so it is done twenty times in a record's life, or this
   * often.
   */
  private static final long MAX_PAUSE_MILLIS = Duration.ofMinutes(5).toMillis();

  private final Map<PartitionLog, Look> looks = new WeakHashMap<>();

  private record Look(Duration retention, long nextMillis) {}

  /** An offset up to {@code commit}. It may be before the log's start. */
  public long startOf(PartitionLog log, TopicSettings settings, long commit, long nowMillis)
      throws IOException {
    TopicSettings.Upkeep upkeep = settings.upkeep();
    long start = log.state().startOffset();
    if (start < commit && upkeep.retentionBytes().isPresent()) {
      start =
          Math.max(
              start,
              bySize(log.segments(), upkeep.retentionBytes().get(), settings.segmentBytes()));
    }
    if (start < commit && upkeep.retention().isPresent()) {
      start = byAge(log, start, commit, upkeep.retention().get(), nowMillis);
    }
    return Math.min(start, commit);
  }

  /** At the edge of a segment, unless that is from when segments could be larger. */
  private static long bySize(List<Segment> segments, long keptBytes, int segmentBytes)
      throws IOException {
    long missingBytes = keptBytes;
    for (int i = segments.size() - 1; i >= 0; i--) {
      Segment segment = segments.get(i);
      long excessBytes = segment.sizeInBytes() - missingBytes;
      if (excessBytes >= 0) {
        return excessBytes > segmentBytes
            ? segment.offsetWithin(excessBytes)
            : segment.baseOffset();
      }
      missingBytes = -excessBytes;
    }
    return 0;
  }

  private long byAge(PartitionLog log, long start, long commit, Duration retention, long nowMillis)
      throws IOException {
    long oldestKept = nowMillis - retention.toMillis();
    for (Segment segment : log.segments()) {
      if (segment.endOffset() > start && segment.maxTimestamp() >= oldestKept) {
        long from = Math.max(start, segment.baseOffset());
        Look last = looks.get(log);
        if (from >= commit
            || (last != null && last.retention.equals(retention) && nowMillis < last.nextMillis)) {
          return from;
        }
        // A consumer that stands in a young gap has missed nothing.
        OptionalLong young = segment.offsetOrGapAtTime(oldestKept, from);
        if (young.isPresent()) {
          looks.put(
              log,
              new Look(
                  retention, nowMillis + Math.min(MAX_PAUSE_MILLIS, retention.toMillis() / 20)));
          return young.getAsLong();
        }
      }
    }
    return commit;
  }
}
