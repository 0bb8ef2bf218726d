package dev.gyre.broker.log;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.disk.FileOps;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.PointerBytesStore;
import net.openhft.chronicle.bytes.SyncMode;
import net.openhft.chronicle.core.Jvm;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.RollCycles;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;

/**
 * Appends batches to a segment's Chronicle queue, one excerpt each. Only the process that created a
 * queue ever opens it, so its write lock, write position and index never have to survive a crash.
 */
public final class SegmentWriter implements AutoCloseable {
  /** Chronicle rolls by time only. Its clock stands still here, so a queue has this one file. */
  static final String FILE_NAME = "19700101F.cq4";

  /** An excerpt can be a quarter of this, which is more than the largest batch. */
  public static final int BLOCK_BYTES = 64 << 20;

  // Gyre keeps an index of its own, so Chronicle's is as small as the largest segment allows.
  private static final int INDEX_COUNT = 512;
  private static final int INDEX_SPACING = 256;

  static {
    System.setProperty("system.properties", "dev/gyre/broker/log/chronicle.properties");
  }

  private final ChronicleQueue queue;
  private final ExcerptAppender appender;
  private final PointerBytesStore source = new PointerBytesStore();

  SegmentWriter(Path directory, int blockBytes) {
    queue =
        SingleChronicleQueueBuilder.binary(directory)
            .rollCycle(RollCycles.FAST_DAILY)
            .timeProvider(() -> 0)
            .blockSize(blockBytes)
            .indexCount(INDEX_COUNT)
            .indexSpacing(INDEX_SPACING)
            .syncMode(SyncMode.NONE)
            .build();
    try {
      appender = queue.createAppender();
      // Creates and maps the file now, when a failure can still be a plain refusal.
      try (DocumentContext nothing = appender.writingDocument()) {
        nothing.rollbackOnClose();
      }
    } catch (RuntimeException e) {
      queue.close();
      throw e;
    }
  }

  /** Opens a new queue in an empty directory, which it deletes if that fails. */
  static SegmentWriter create(Path directory, int blockBytes) throws IOException {
    try {
      return new SegmentWriter(directory, blockBytes);
    } catch (RuntimeException e) {
      FileOps.deleteTree(directory);
      throw e;
    }
  }

  /**
   * Loads Chronicle, which takes a second, by making a queue in a directory that it then deletes.
   */
  public static void warmUp(Path scratch) throws IOException {
    FileOps.deleteTree(scratch);
    new SegmentWriter(scratch, BLOCK_BYTES).close();
    FileOps.deleteTree(scratch);
  }

  /** Copies a batch from direct memory into the mapped file. Returns its excerpt's position. */
  long append(ByteBuffer batch) {
    source.set(Jvm.address(batch), batch.limit());
    Bytes<?> file;
    long start;
    try (DocumentContext excerpt = appender.writingDocument()) {
      file = requireNonNull(excerpt.wire()).bytes();
      start = file.writePosition();
      try {
        file.write(source, 0L, (long) batch.limit());
      } catch (RuntimeException | Error e) {
        excerpt.rollbackOnClose();
        throw e;
      }
    }
    checkWritten(batch, file, start);
    return start - Excerpts.HEADER_BYTES;
  }

  /**
   * When the kernel finds no room for a mapped page, the JVM abandons the copy and throws at some
   * later point, perhaps after the batch has been acknowledged. The copy runs forwards into zeros,
   * so it is whole if the batch's last byte other than zero has arrived.
   */
  private static void checkWritten(ByteBuffer batch, Bytes<?> file, long start) {
    int last = batch.limit() - 1;
    while (batch.get(last) == 0) {
      last--;
    }
    if (file.readInt(start - Excerpts.HEADER_BYTES) != batch.limit()
        || file.readByte(start + last) != batch.get(last)) {
      throw new UncheckedIOException(
          new IOException(
              "A write to a mapped segment did not arrive. The disk is full or failing"));
    }
  }

  @Override
  public void close() {
    queue.close();
  }
}
