package dev.gyre.broker.upkeep;

import dev.gyre.broker.log.Cleaning;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.protocol.batch.BatchThinner;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * One pass over the sealed and committed part of a log. It maps the keys of what is new, and then
 * rewrites from the front, a segment's worth at a time. The log is right after each of those steps,
 * so the pass can end anywhere.
 */
final class CompactionPass {
  /** Up to 1.5 million keys. A log with more new ones takes several passes. */
  static final int KEY_BYTES = 48 << 20;

  private final PartitionLog log;
  private final Cleaning cleaning;
  private final List<Segment> segments;
  private final long[] remembered;

  /**
   * Whether the log was sealed for it, so that it ends the wait of all the records that there were.
   */
  private final boolean takesAllWaiting;

  /** Takes what the pass rests on. For the appender thread. */
  CompactionPass(PartitionLog log, boolean takesAllWaiting) {
    this.takesAllWaiting = takesAllWaiting;
    this.log = log;
    cleaning = log.state().cleaning();
    segments = log.segments().stream().takeWhile(log::isSettled).toList();
    remembered = log.state().rememberedBatches();
  }

  /** Returns the change that completes it, for the appender thread. */
  Runnable run(
      Rewriter rewriter,
      BatchThinner thinner,
      int segmentBytes,
      int keyBytes,
      LongSupplier wallClock)
      throws IOException {
    if (segments.isEmpty()) {
      throw new Rewriter.Abandoned();
    }
    long end = segments.get(segments.size() - 1).endOffset();
    long from = Math.max(cleaning.cleanEnd(), segments.get(0).baseOffset());
    var keys = new KeyMap(from, end, keyBytes, new SecureRandom().nextLong());
    boolean whole = rewriter.read(from, end, keys::add);
    var sieve = new Sieve(thinner, keys, cleaning.purgedEnd(), remembered);
    for (List<Segment> run : runsBefore(keys.endOffset(), segmentBytes)) {
      compact(run, sieve, rewriter);
    }
    Cleaning done =
        cleaning.cleanedTo(keys.endOffset(), sieve.tombstoneEnd(), wallClock.getAsLong());
    return () -> {
      if (isCurrent()) {
        log.state().setCleaning(whole && takesAllWaiting ? done.dirtySince(0) : done);
      }
    };
  }

  private void compact(List<Segment> run, Sieve sieve, Rewriter rewriter) throws IOException {
    long from = run.get(0).baseOffset();
    long to = run.get(run.size() - 1).endOffset();
    if (run.size() == 1 && rewriter.read(from, to, batch -> !sieve.catches(batch))) {
      return;
    }
    rewriter.replace(
        from,
        run.stream().mapToLong(Segment::sizeInBytes).sum(),
        out -> {
          rewriter.readAll(from, to, batch -> sieve.pass(batch, out));
          sieve.finish(out);
        },
        rebuilt -> isCurrent() && log.replace(run, rebuilt));
  }

  /** A repair or a refill meanwhile may have brought back what this pass has gone past. */
  private boolean isCurrent() {
    return log.state().isCleaning(cleaning);
  }

  /** Neighbours that have become small are joined. */
  private List<List<Segment>> runsBefore(long offset, int segmentBytes) {
    var runs = new ArrayList<List<Segment>>();
    long bytes = 0;
    for (Segment segment : segments.stream().takeWhile(one -> one.baseOffset() < offset).toList()) {
      bytes += segment.sizeInBytes();
      if (runs.isEmpty() || bytes > segmentBytes) {
        runs.add(new ArrayList<>());
        bytes = segment.sizeInBytes();
      }
      runs.get(runs.size() - 1).add(segment);
    }
    return runs;
  }
}
