package dev.gyre.broker.store;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.journal.JournalPosition;
import dev.gyre.broker.journal.JournalReplay;
import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Witness;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;

/**
 * Opens a directory, the same way after a clean stop as after a power cut: each log is trusted up
 * to the checkpoint, and the journal's entries after that go into new segments. A crash in the
 * middle of this leaves the checkpoint and the journal as they were.
 */
final class Recovery implements Entries.Handler {
  private final Copies copies;
  private final Map<Long, PartitionLog> byId = new HashMap<>();
  private final long nowNanos = System.nanoTime();

  private Recovery(Copies copies) {
    this.copies = copies;
  }

  /** Fills {@code copies}, makes all of it durable, and returns where the next run begins. */
  static JournalPosition recover(DataDirectory directory, Copies copies) throws IOException {
    Layout layout = directory.layout();
    // A process that was killed may have renamed a checkpoint into place without syncing that.
    directory.disk().forceDirectory(layout.root());
    JournalPosition checkpointed = Checkpoint.load(layout, copies);
    if (FileOps.list(layout.journal()).isEmpty() && !FileOps.list(layout.partitions()).isEmpty()) {
      throw new IOException("The journal, " + layout.journal() + ", is missing");
    }
    // Whatever is wrong with the journal has to show while the segments' tails are still there.
    try (var journal = new JournalReplay(layout.journal(), checkpointed)) {
      journal.transferTo(OutputStream.nullOutputStream());
    }
    var recovery = new Recovery(copies);
    for (PartitionLog log : copies.all()) {
      recovery.adopt(log);
    }
    Entries.replay(layout.journal(), checkpointed, recovery);
    JournalPosition next = checkpointed.nextRun();
    new Checkpoint(copies, next).store(directory, () -> {});
    return next;
  }

  @Override
  public void create(CopyName name) throws IOException {
    adopt(copies.addStored(name));
  }

  @Override
  public void append(long copyId, RecordBatch batch, int segmentBytes, boolean rememberProducer)
      throws IOException {
    PartitionLog log = copy(copyId);
    require(log.state().isNext(batch) && batch.endOffset() > batch.baseOffset(), "append", log);
    log.append(batch, segmentBytes, rememberProducer, nowNanos);
  }

  @Override
  public void commit(long copyId, long offset) throws IOException {
    copy(copyId).state().noteCommit(offset);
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

  @Override
  public void witness(long copyId, Witness latest) throws IOException {
    copy(copyId).state().setWitness(latest);
  }

  @Override
  public void drop(CopyName name) throws IOException {
    PartitionLog log = copy(name.id());
    require(log.name().equals(name), "drop", log);
    byId.remove(name.id());
    copies.drop(name);
  }

  private PartitionLog copy(long id) throws IOException {
    PartitionLog log = byId.get(id);
    if (log == null) {
      throw new IOException(
          "The journal has an entry for the unknown copy " + Long.toHexString(id));
    }
    return log;
  }

  private PartitionLog reaching(long id, long offset, String entry) throws IOException {
    PartitionLog log = copy(id);
    require(offset >= 0 && offset <= log.state().endOffset(), entry, log);
    return log;
  }

  private static void require(boolean fits, String entry, PartitionLog log) throws IOException {
    if (!fits) {
      throw new IOException(
          "The journal's next %s does not fit %s, which ends at offset %d"
              .formatted(entry, log.name(), log.state().endOffset()));
    }
  }

  private void adopt(PartitionLog log) throws IOException {
    byId.put(log.name().id(), log);
    log.discardTail();
  }
}
