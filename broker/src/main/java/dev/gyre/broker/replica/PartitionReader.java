package dev.gyre.broker.replica;

import dev.gyre.broker.log.LogCursor;
import dev.gyre.broker.log.Span;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One consumer's place in a partition. One thread at a time may use it, and any may close it. */
public final class PartitionReader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionReader.class);

  private final Replica replica;
  private final LogCursor cursor;
  private final Runnable onNews;
  private final Runnable onClose;

  PartitionReader(Replica replica, long offset, Runnable onNews, Runnable onClose) {
    this.onClose = onClose;
    this.replica = replica;
    this.cursor = new LogCursor(replica.log(), offset);
    this.onNews = onNews;
    replica.watch(onNews);
  }

  /** Whether a read would give records, or the news that this broker no longer leads. */
  public boolean isReady() {
    return cursor.offset() < replica.commitOffset() || !replica.isLeader();
  }

  /** Whether only a few small batches lie between the reader and the log's end. */
  public boolean isNearEnd() {
    return cursor.isNearEnd();
  }

  public boolean isInRecentSegment() {
    return cursor.isInRecentSegment();
  }

  /**
   * The size of buffer that the next {@link #read} needs, or 0 if there is nothing to read. It is
   * about {@code maxBytes} at most, unless one batch is larger. It blocks.
   */
  public int plan(int maxBytes) {
    replica.leadership();
    try {
      return cursor.offset() < replica.commitOffset() ? cursor.plan(maxBytes) : 0;
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** The planned batches, if they need not be read before the file is sent. It does not block. */
  public @Nullable Span skipReading() {
    return cursor.skipReading(replica.commitOffset());
  }

  /**
   * Finds the next committed batches, or null if it takes another read to get to them. It blocks.
   */
  public @Nullable Span read(ByteBuffer buffer) {
    try {
      return cursor.read(buffer, replica.commitOffset());
    } catch (IOException e) {
      throw unreadable(e);
    } catch (GyreException damage) {
      LOG.error(
          "Cannot serve {} at offset {}. {}",
          replica.log().name(),
          cursor.offset(),
          damage.getMessage());
      throw damage;
    }
  }

  @Override
  public void close() {
    if (replica.unwatch(onNews)) {
      onClose.run();
    }
  }

  static GyreException unreadable(IOException cause) {
    return new GyreException(
        ErrorCode.STORAGE_FAILED, "The broker cannot read its segment: " + cause + ".", cause);
  }
}
