package dev.gyre.broker.store;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.journal.Journal;
import dev.gyre.broker.journal.JournalPosition;
import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.broker.log.Unsynced;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when to take a checkpoint, and stores it in the background. Owned by the appender. */
final class Checkpointer {
  private static final Logger LOG = LoggerFactory.getLogger(Checkpointer.class);

  private final DataDirectory directory;
  private final Copies copies;
  private final Journal journal;
  private final Tasks tasks;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(task -> new Thread(task, "gyre-checkpoint"));

  private CompletableFuture<Void> latest = CompletableFuture.completedFuture(null);

  /** What the checkpoint on disk covers. */
  private volatile JournalPosition storedPosition;

  private volatile boolean putOff;
  private volatile long restedNanos = System.nanoTime();
  private boolean unjournaled;
  private final AtomicLong awaitedSyncs = new AtomicLong();

  private interface Work {
    void run() throws IOException;
  }

  Checkpointer(DataDirectory directory, Copies copies, Journal journal, Tasks tasks) {
    this.directory = directory;
    this.copies = copies;
    this.journal = journal;
    this.tasks = tasks;
    storedPosition = journal.position();
  }

  /** Takes one now. It is stored after those before it, and fails if they do. */
  CompletableFuture<Void> take() throws IOException {
    var checkpoint = new Checkpoint(copies, journal.position());
    unjournaled = false;

    return enqueue(() -> store(checkpoint));
  }

  /** Deletes the files of the dropped copies, without the burst of writes that a checkpoint is. */
  CompletableFuture<Void> reclaim() {
    List<CopyName> dropped = copies.takeDropped();
    return enqueue(() -> directory.delete(dropped));
  }

  /** Writes out what has gathered in the log's last segment, unless other work is under way. */
  void writeBehind(PartitionLog log) {
    Segment last = log.segments().isEmpty() ? null : log.segments().get(log.segments().size() - 1);
    if (latest.isDone() && last != null && last.unsyncedBytes() >= Unsynced.STEP_BYTES) {
      Unsynced part = last.takeUnsynced();
      enqueue(() -> part.force(directory.disk(), () -> {}));
    }
  }

  /** The journal has to reach its present position first, or a replay would take it for damaged. */
  private CompletableFuture<Void> enqueue(Work work) {
    latest =
        CompletableFuture.allOf(latest, journal.sync())
            .thenRunAsync(
                () -> {
                  try {
                    work.run();
                  } catch (IOException e) {
                    throw new UncheckedIOException(e);
                  }
                },
                thread);
    latest.whenComplete(
        (done, failure) -> {
          if (failure != null) {
            tasks.fail(failure);
          } else {
            // Appends that wait for room look again.
            tasks.execute(() -> {});
          }
        });
    return latest;
  }

  void takeIfChanged() throws IOException {
    if (latest.isDone() && (unjournaled || !isCurrent() || hasDiscards())) {
      take();
    }
  }

  /** Takes one early if that deletes segments. At most a fifth of the time goes to those. */
  boolean takeIfItFrees() throws IOException {
    boolean due =
        latest.isDone() && !putOff && System.nanoTime() - restedNanos >= 0 && hasDiscards();
    if (due) {
      take();
    }
    return due;
  }

  void noteChange() {
    unjournaled = true;
  }

  private boolean hasDiscards() {
    return copies.all().stream().anyMatch(log -> !log.discarded().isEmpty());
  }

  /** Shrinks the journal in the background, after the checkpoint that is under way. */
  void shrinkJournal(Duration unneededFor) {
    latest.thenRunAsync(
        () -> {
          try {
            journal.shrink(unneededFor);
          } catch (IOException e) {
            LOG.warn("Cannot delete a journal file: {}", FileOps.describe(e));
          }
        },
        thread);
  }

  /** Whether the checkpoint on disk covers the whole journal. */
  boolean isCurrent() {
    return journal.position().equals(storedPosition);
  }

  /** Starts one when the journal is half full. Returns false while appends have to wait for it. */
  boolean makeRoom() throws IOException {
    // After one that found no room, the timer tries again, and not every request.
    if (latest.isDone() && (putOff ? journal.isFull() : journal.isHalfFull())) {
      take();
    }
    return !journal.isFull();
  }

  /** How many files it has synced while appends were waiting for it. Any thread may ask. */
  long awaitedSyncs() {
    return awaitedSyncs.get();
  }

  ExecutorService thread() {
    return thread;
  }

  private void store(Checkpoint checkpoint) throws IOException {
    long startNanos = System.nanoTime();
    try {
      checkpoint.store(directory, () -> awaitedSyncs.addAndGet(journal.isFull() ? 1 : 0));
      journal.release(checkpoint.position());
      storedPosition = checkpoint.position();
      putOff = false;
      restedNanos = startNanos + 5 * (System.nanoTime() - startNanos);
    } catch (Checkpoint.NotWritten e) {
      if (journal.isFull()) {
        throw e;
      }
      // The journal keeps it all for now, so reads can go on.
      putOff = true;
      LOG.warn("{}. It will be tried again.", e.getMessage());
    }
  }
}
