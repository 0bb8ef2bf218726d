package dev.gyre.broker.store;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.journal.JournalPosition;
import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Opens a directory, the same way after a clean stop as after a power cut: each log is trusted up
 * to the checkpoint, and the journal's entries after that go into new segments. A crash in the
 * middle of this leaves the checkpoint and the journal as they were.
 */
final class Recovery extends Replay {
  private final long nowNanos = System.nanoTime();

  private Recovery(Copies copies) {
    super(copies);
  }

  /** Fills {@code copies}, makes all of it durable, and returns where the next run begins. */
  static JournalPosition recover(DataDirectory directory, Copies copies) throws IOException {
    Layout layout = directory.layout();
    // A process that was killed may have renamed a checkpoint into place without syncing that.
    directory.disk().forceDirectory(layout.root());
    JournalPosition checkpointed = loadCheckpoint(layout, copies);
    // Whatever is wrong with the journal has to show while the segments' tails are still there.
    Entries.replay(layout.journal(), checkpointed, new Entries.Handler() {});

    for (PartitionLog log : copies.all()) {
      log.discardTail();
    }
    Entries.replay(layout.journal(), checkpointed, new Recovery(copies));
    JournalPosition next = checkpointed.nextRun();
    new Checkpoint(copies, next).store(directory, () -> {});
    return next;
  }

  /** As {@link Checkpoint#load}, unless the journal that goes with it is gone. */
  static JournalPosition loadCheckpoint(Layout layout, Copies copies) throws IOException {
    JournalPosition checkpointed = Checkpoint.load(layout, copies);
    if (FileOps.list(layout.journal()).isEmpty() && !FileOps.list(layout.partitions()).isEmpty()) {
      throw new IOException("The journal, " + layout.journal() + ", is missing");
    }
    return checkpointed;
  }

  @Override
  public void create(CopyName name) throws IOException {
    super.create(name);
    copy(name.id()).discardTail();
  }

  @Override
  public void append(long copyId, RecordBatch batch, int segmentBytes, boolean rememberProducer)
      throws IOException {
    continuedBy(copyId, batch).append(batch, segmentBytes, rememberProducer, nowNanos);
  }

  @Override
  public void truncate(long copyId, long offset) throws IOException {
    reaching(copyId, offset, "truncation").truncate(offset);
  }

  @Override
  public void trim(long copyId, long offset) throws IOException {
    reaching(copyId, offset, "trim").trim(offset);
  }

  @Override
  public void refill(long copyId, byte[] origin) throws IOException {
    try {
      copy(copyId).refill(origin, nowNanos);
    } catch (UncheckedIOException e) {
      throw new IOException("The journal has a refill that cannot be read", e);
    }
  }
}
