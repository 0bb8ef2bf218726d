package dev.gyre.broker.replica;

import dev.gyre.broker.log.LogCursor;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.broker.log.Span;
import dev.gyre.broker.replication.Horizon;
import dev.gyre.broker.replication.Term;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One reader's place in a partition. One thread at a time may use it, and any may close it. */
public final class PartitionReader implements AutoCloseable {
  private final PartitionLog log;
  private final Horizon horizon;
  private final LogCursor cursor;

  /** Other brokers may also read what lies before the start, while it is there. */
  private final boolean isConsumer;

  private final DamageReports damage;
  private final Runnable onNews;
  private final Runnable onClose;
  private volatile @Nullable Valve valve;
  private volatile IntConsumer counter = bytes -> {};

  PartitionReader(
      PartitionLog log,
      Horizon horizon,
      long offset,
      boolean isConsumer,
      DamageReports damage,
      Runnable onNews,
      Runnable onClose) {
    this.log = log;
    this.horizon = horizon;
    this.cursor = new LogCursor(log, offset);
    this.isConsumer = isConsumer;
    this.damage = damage;
    this.onNews = onNews;
    this.onClose = onClose;
    horizon.watch(onNews);
  }

  /** Names who is told the size of each read. */
  PartitionReader countedBy(IntConsumer taker) {
    counter = taker;
    return this;
  }

  /** Subjects its reads to a valve, which is closed with it. */
  public void passThrough(Valve only) {
    valve = only;
  }

  /** The first offset that it has not handed out. */
  public long offset() {
    return cursor.offset();
  }

  /** Whether the epoch that it reads in is over. */
  public boolean isDeposed() {
    return horizon.hasEnded();
  }

  /** Whether a read would give records, or the news that there will be no more from here. */
  public boolean isReady() {
    Valve guard = valve;
    if (horizon.hasEnded() || (guard != null && guard.refusal() != null)) {
      return true;
    }
    boolean isFinal = horizon.isFixed() || horizon.isComplete();
    return cursor.offset() < horizon.offset() ? guard == null || guard.isOpen() : isFinal;
  }

  /** Whether it is known to be no further than this from the log's end. */
  public boolean isWithin(int bytes) {
    return cursor.isWithin(bytes);
  }

  public boolean isInRecentSegment() {
    return cursor.isInRecentSegment();
  }

  /**
   * The size of buffer that the next {@link #read} needs, or 0 if there is nothing to read. It is
   * about {@code maxBytes} at most, unless one batch is larger. It blocks.
   */
  public int plan(int maxBytes) {
    // Asked first, since the horizon may yet advance before it is.
    boolean isComplete = horizon.isComplete();
    boolean hasRecords = cursor.offset() < horizon.offset();
    int allowedBytes = allowance(maxBytes, hasRecords);
    if (allowedBytes == 0 && hasRecords && !horizon.hasEnded()) {
      return 0;
    }
    int bytes;
    try {
      if (isConsumer && cursor.offset() < log.state().startOffset()) {
        throw log.goneBefore(cursor.offset());
      }
      bytes = hasRecords && allowedBytes > 0 ? cursor.plan(allowedBytes) : 0;
    } catch (IOException | GyreException fault) {
      throw explain(fault);
    }
    if (horizon.hasEnded()) {
      throw Term.notLeader();
    }
    if (bytes == 0 && isComplete) {
      throw new GyreException(ErrorCode.SEALED, "It is sealed at offset " + horizon.offset() + ".");
    }
    if (bytes == 0 && horizon.isFixed()) {
      throw new GyreException(
          ErrorCode.OFFSET_OUT_OF_RANGE,
          "The copy is known to be committed only up to offset " + horizon.offset() + ".");
    }
    return bytes;
  }

  /** The planned batches, if they need not be read before the file is sent. It does not block. */
  public @Nullable Span skipReading() {
    return counted(cursor.skipReading(horizon.offset()));
  }

  /** Finds the next batches, or null if it takes another read to get to them. It blocks. */
  public @Nullable Span read(ByteBuffer buffer) {
    try {
      return counted(cursor.read(buffer, horizon.offset()));
    } catch (IOException | GyreException fault) {
      throw explain(fault);
    }
  }

  @Override
  public void close() {
    if (horizon.unwatch(onNews)) {
      onClose.run();
    }
    Valve guard = valve;
    if (guard != null) {
      guard.close();
    }
  }

  /** How much the valve lets it read now. It throws the valve's refusal. */
  private int allowance(int wantedBytes, boolean hasRecords) {
    Valve guard = valve;
    if (guard == null) {
      return Math.max(1, wantedBytes);
    }
    GyreException refusal = guard.refusal();
    if (refusal != null) {
      throw refusal;
    }
    return hasRecords && guard.isOpen() ? Math.max(1, guard.portion(wantedBytes)) : 0;
  }

  private @Nullable Span counted(@Nullable Span span) {
    Valve guard = valve;
    if (span != null) {
      counter.accept(span.length());
      if (guard != null) {
        guard.onRead(span.length());
      }
    }
    return span;
  }

  /** Once the horizon has ended, the log may have changed under the reader. */
  private GyreException explain(Exception fault) {
    if (!horizon.hasEnded()
        && fault instanceof GyreException known
        && known.code() == ErrorCode.OFFSET_OUT_OF_RANGE) {
      return known;
    }
    Segment segment = cursor.segment();
    return horizon.hasEnded() || segment == null
        ? Term.notLeader()
        : damage.explain(log, segment, fault);
  }
}
