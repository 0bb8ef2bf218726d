package dev.gyre.broker.journal;

import dev.gyre.broker.disk.Disk;
import dev.gyre.broker.disk.FileOps;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Makes bytes durable, with one sync for whatever arrived during the last. The writer fills one
 * buffer while the journal's thread writes and syncs the other.
 */
public final class Journal implements JournalGauge, Closeable {
  private final Disk disk;
  private final long run;
  private final int fileBytes;
  private final int maxFiles;
  private final JournalFiles files;
  private final Thread syncer = new Thread(this::syncUntilClosed, "gyre-journal");

  // Guarded by this.
  private Group filling;
  private long position;
  private boolean closed;
  private @Nullable IOException failure;

  private volatile long durableBytes;
  private volatile LongConsumer syncTimer = nanos -> {};

  // Owned by the syncer.
  private final List<CompletableFuture<Void>> durable = new ArrayList<>();
  private Group syncing;
  private Path file;
  private FileChannel channel;
  private int fileOffset;
  private long writtenPosition;

  /** The bytes of one frame, and those who wait for them. */
  private static final class Group {
    final ByteBuffer frame;
    final CRC32C checksum = new CRC32C();
    final List<CompletableFuture<Void>> waiters = new ArrayList<>();

    Group(int bytes) {
      frame = FileOps.allocateAligned(bytes).position(FrameHeader.BYTES);
    }

    boolean isReady() {
      return !waiters.isEmpty() || !frame.hasRemaining();
    }

    void clear() {
      frame.clear().position(FrameHeader.BYTES);
      checksum.reset();
      waiters.clear();
    }
  }

  private Journal(Disk disk, JournalFiles files, long run, int fileBytes, int maxFiles)
      throws IOException, InterruptedException {
    this.disk = disk;
    this.files = files;
    this.run = run;
    this.fileBytes = fileBytes;
    this.maxFiles = maxFiles;
    filling = new Group(Math.min(FrameHeader.MAX_FRAME_BYTES, fileBytes / 4));
    syncing = new Group(filling.frame.capacity());
    file = files.take();
    channel = FileOps.openDirect(file);
  }

  /** Begins a run, over whatever the directory holds. A checkpoint must have covered all that. */
  public static Journal begin(Disk disk, Path directory, long run, int fileBytes, long maxBytes)
      throws IOException, InterruptedException {
    int maxFiles = (int) Math.max(4, maxBytes / fileBytes);
    var files = new JournalFiles(disk, directory, fileBytes, maxFiles);
    try {
      var journal = new Journal(disk, files, run, fileBytes, maxFiles);
      journal.syncer.start();
      return journal;
    } catch (IOException | InterruptedException e) {
      files.close();
      throw e;
    }
  }

  /** Copies the bytes in. It waits for the disk when both buffers are full. */
  public synchronized void write(ByteBuffer bytes) throws IOException, InterruptedException {
    while (bytes.hasRemaining()) {
      if (failure != null) {
        throw new IOException("The journal has failed: " + failure.getMessage(), failure);
      }
      ByteBuffer frame = filling.frame;
      int count = Math.min(bytes.remaining(), frame.remaining());
      if (count == 0) {
        notifyAll();
        wait();
      } else {
        ByteBuffer part = bytes.slice(bytes.position(), count);
        frame.put(part);
        // Here the bytes are in cache, and the disk is not kept waiting.
        filling.checksum.update(part.rewind());
        bytes.position(bytes.position() + count);
        position += count;
      }
    }
  }

  /** Completes, on the journal's thread and in order, once all written so far is durable. */
  public synchronized CompletableFuture<Void> sync() {
    if (failure != null) {
      return CompletableFuture.failedFuture(failure);
    }
    var durable = new CompletableFuture<Void>();
    filling.waiters.add(durable);
    notifyAll();
    return durable;
  }

  /** The position after the last byte written. */
  public synchronized JournalPosition position() {
    return new JournalPosition(run, position);
  }

  @Override
  public long durableBytes() {
    return durableBytes;
  }

  @Override
  public long heldBytes() {
    return (long) files.fullCount() * fileBytes;
  }

  @Override
  public long maxHeldBytes() {
    return (maxFiles - 2L) * fileBytes;
  }

  @Override
  public void timeSyncs(LongConsumer taker) {
    syncTimer = taker;
  }

  /** Says that a durable checkpoint covers everything before the position. */
  public void release(JournalPosition checkpointed) {
    files.releaseBefore(checkpointed.bytes());
  }

  /** Gives back the space of files that have not been needed for this long. */
  public void shrink(Duration unneededFor) throws IOException {
    files.deleteFreeSince(System.nanoTime() - unneededFor.toNanos());
  }

  public boolean isHalfFull() {
    return files.fullCount() >= maxFiles / 2;
  }

  /**
   * Whether the writer should wait for a checkpoint. One file is being written, and one is spare.
   */
  public boolean isFull() {
    return heldBytes() >= maxHeldBytes();
  }

  /** Finishes the syncs that were asked for, and drops any bytes after them. */
  @Override
  public void close() throws IOException {
    synchronized (this) {
      closed = true;
      notifyAll();
    }
    try (files) {
      syncer.join(TimeUnit.MINUTES.toMillis(1));
      channel.close();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while closing the journal");
    }
  }

  private void syncUntilClosed() {
    IOException cause = new IOException("The journal is closed");
    try {
      boolean rushed = false;
      while (swap(rushed)) {
        if (syncing.frame.position() > FrameHeader.BYTES) {
          long startNanos = System.nanoTime();
          writeFrame();
          if (rushed) {
            announce();
          }
          disk.force(file, channel);
          durableBytes = writtenPosition;
          syncTimer.accept(System.nanoTime() - startNanos);
        }
        durable.addAll(syncing.waiters);
        syncing.clear();
        // The threads that an announcement wakes can keep this one from a core for milliseconds.
        // When the disk is the limit, they run during the next sync instead of delaying its start.
        rushed = isLargeGroupReady();
        if (!rushed) {
          announce();
        }
      }
    } catch (IOException e) {
      // A failed sync is never tried again: the kernel may have dropped the pages and the error.
      cause = e;
    } catch (InterruptedException | RuntimeException | Error e) {
      cause = new IOException(e);
    }
    for (CompletableFuture<Void> waiter : stop(cause)) {
      waiter.completeExceptionally(cause);
    }
  }

  private void announce() {
    synchronized (this) {
      notifyAll();
    }
    durable.forEach(waiter -> waiter.complete(null));
    durable.clear();
  }

  private synchronized boolean isLargeGroupReady() {
    return filling.isReady() && filling.frame.position() > filling.frame.capacity() / 4;
  }

  private synchronized boolean swap(boolean quietly) throws InterruptedException {
    while (!filling.isReady()) {
      if (closed) {
        return false;
      }
      wait();
    }
    Group empty = syncing;
    syncing = filling;
    filling = empty;
    if (!quietly) {
      notifyAll();
    }
    return true;
  }

  private synchronized List<CompletableFuture<Void>> stop(IOException cause) {
    failure = cause;
    notifyAll();
    return Stream.of(durable, syncing.waiters, filling.waiters).flatMap(List::stream).toList();
  }

  private void writeFrame() throws IOException, InterruptedException {
    ByteBuffer frame = syncing.frame;
    int checksum = (int) syncing.checksum.getValue();

    var header =
        new FrameHeader(run, writtenPosition, frame.position() - FrameHeader.BYTES, checksum);
    header.writeTo(frame);
    if (fileOffset + header.frameBytes() > fileBytes) {
      channel.close();
      files.retire(file, writtenPosition);
      file = files.take();
      channel = FileOps.openDirect(file);
      fileOffset = 0;
    }
    // The padding is whatever the buffer held. Zeroing it would hide nothing that the files lack.
    FileOps.writeFully(channel, frame.position(0).limit(header.frameBytes()), fileOffset);
    fileOffset += header.frameBytes();
    writtenPosition = header.endPosition();
  }
}
