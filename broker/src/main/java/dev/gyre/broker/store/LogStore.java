package dev.gyre.broker.store;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.broker.journal.Journal;
import dev.gyre.broker.journal.JournalGauge;
import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.Logs;
import dev.gyre.broker.log.OpenWriters;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.broker.log.SegmentBuilder;
import dev.gyre.broker.log.SegmentWriter;
import dev.gyre.protocol.message.PartitionRef;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Collection;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All the logs of one broker. Changes are made by tasks on the appender thread, which alone may
 * call the methods of {@link Logs}. The others are thread-safe.
 *
 * <p>After a failed write or a broken invariant it changes nothing more, and says so in {@link
 * #failure}. The next start recovers from what is durable.
 */
public final class LogStore implements Logs, Closeable {
  private static final Duration CLOSE_TIMEOUT = Duration.ofMinutes(2);

  private final SecureRandom random = new SecureRandom();
  private final DataDirectory directory;
  private final StoreConfig config;
  private final Tasks tasks;
  private final Copies copies;
  private final Journal journal;
  private final Entries entries;
  private final FreeSpace freeSpace;
  private final Checkpointer checkpointer;
  private final ScheduledExecutorService chores =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "gyre-store-chores"));

  /** Recovers, on the appender thread: Chronicle ties a queue to the thread that writes to it. */
  private LogStore(DataDirectory directory, StoreConfig config, Tasks tasks, Copies copies)
      throws IOException, InterruptedException {
    this.directory = directory;
    this.config = config;
    this.tasks = tasks;
    this.copies = copies;
    long run = Recovery.recover(directory, copies).run();
    journal =
        Journal.begin(
            directory.disk(),
            directory.layout().journal(),
            run,
            config.journalFileBytes(),
            config.journalBytes());
    entries = new Entries(journal);
    freeSpace = new FreeSpace(directory, config.minFreeBytes());
    checkpointer = new Checkpointer(directory, copies, journal, tasks);
    tasks.holdBulkyUnless(checkpointer::makeRoom);
    long interval = config.checkpointInterval().toNanos();
    chores.scheduleWithFixedDelay(
        () -> tasks.call(this::tidy).join(), interval, interval, NANOSECONDS);
    chores.scheduleWithFixedDelay(
        () -> tasks.call(checkpointer::takeIfItFrees).join(), 1, 1, SECONDS);
  }

  /** Recovers a formatted directory. All that it then holds is durable. */
  public static LogStore open(DataDirectory directory, StoreConfig config)
      throws IOException, InterruptedException {
    var tasks = new Tasks();
    var copies =
        new Copies(
            directory.layout().partitions(),
            new OpenWriters(config.maxOpenSegments(), config.blockBytes()),
            config.maxProducerStates());
    try {
      return tasks.call(() -> new LogStore(directory, config, tasks, copies)).get();
    } catch (ExecutionException | InterruptedException e) {
      tasks.stopAfter(() -> copies.all().forEach(PartitionLog::seal));
      if (e instanceof InterruptedException interrupted) {
        throw interrupted;
      }
      Throwable cause = tasks.failure().join();
      throw cause instanceof IOException fault ? fault : new IOException(cause);
    }
  }

  /** The way onto the appender thread. */
  public Tasks tasks() {
    return tasks;
  }

  public JournalGauge journal() {
    return journal;
  }

  /** Completes with the cause if the store stops. */
  public CompletableFuture<Throwable> failure() {
    return tasks.failure();
  }

  /** Loads Chronicle in the background, so that the first append does not wait for that. */
  public CompletableFuture<Void> warmUp() {
    return CompletableFuture.runAsync(
        () -> {
          try {
            if (!freeSpace.isTight()) {
              SegmentWriter.warmUp(directory.layout().scratch());
            }
          } catch (IOException | RuntimeException | Error e) {
            tasks.fail(e);
          }
        },
        chores);
  }

  /** All the logs, as a live view. */
  public Collection<PartitionLog> readable() {
    return copies.all();
  }

  /** Whether the log has not been dropped. */
  public boolean holds(PartitionLog log) {
    return log.equals(copies.find(log.name().partition()));
  }

  /** A partition's log, to read from. */
  public @Nullable PartitionLog readable(PartitionRef partition) {
    return copies.find(partition);
  }

  /** The bytes in a partition's log, or 0 if it has none here. */
  public long sizeOf(PartitionRef partition) {
    PartitionLog log = copies.find(partition);
    return log == null ? 0 : log.sizeInBytes();
  }

  @Override
  public @Nullable ReplicaLog find(PartitionRef partition) {
    PartitionLog log = copies.find(partition);
    return log == null ? null : new JournaledLog(log, entries, freeSpace, checkpointer);
  }

  @Override
  public ReplicaLog create(PartitionRef partition, String topic) {
    PartitionLog log = copies.add(new CopyName(random.nextLong(), topic, partition));
    entries.create(log.name());
    return new JournaledLog(log, entries, freeSpace, checkpointer);
  }

  @Override
  public void drop(PartitionRef partition) {
    CopyName name = requireNonNull(copies.find(partition)).name();
    entries.drop(name);
    copies.drop(name);
  }

  @Override
  public void reclaim(Runnable onDone) {
    runAfter(checkpointer.reclaim(), onDone);
  }

  /** Any thread may ask. */
  @Override
  public long spareBytes() {
    try {
      return freeSpace.spareBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void sync(Runnable onDurable) {
    runAfter(journal.sync(), onDurable);
  }

  private void runAfter(CompletableFuture<Void> write, Runnable task) {
    write.whenComplete(
        (durable, cause) -> {
          if (cause == null) {
            tasks.execute(task);
          } else {
            tasks.fail(cause);
          }
        });
  }

  /** Completes once the records that are queued now are durable. With none, it touches no disk. */
  public CompletableFuture<Void> probe() {
    return tasks.submitBulky(journal::sync);
  }

  /** Rises with each sync that appends wait for. While it does, the disk is slow at worst. */
  public long progress() {
    return journal.durableBytes() + checkpointer.awaitedSyncs();
  }

  /** Deletes the logs of the topics. It completes when their files are gone for good. */
  public CompletableFuture<Void> drop(Set<UUID> topicIds) {
    return tasks.submit(
        () -> {
          dropAll(log -> topicIds.contains(log.name().partition().topicId()));
          return checkpointer.take();
        });
  }

  /** Drops the logs that pass the test. For the appender thread. */
  public void dropAll(Predicate<PartitionLog> unwanted) {
    copies.all().stream().filter(unwanted).forEach(log -> drop(log.name().partition()));
  }

  /**
   * Begins a segment to take the place of others, if the disk has room for both. It may use the
   * reserve, as it frees as much.
   */
  public SegmentBuilder rebuild(PartitionLog log, long baseOffset, long maxBytes)
      throws IOException {
    if (!log.discarded().isEmpty() && freeSpace.spareBytes() < maxBytes) {
      // What the last rewrite has replaced goes first.
      checkpoint().join();
    }
    if (!freeSpace.fitsRewrite(maxBytes)) {
      throw new IOException("The disk has no room for a second copy of the segment");
    }
    return new SegmentBuilder(log, baseOffset, config.blockBytes());
  }

  /**
   * Offers a log the segment that has been built for it, and returns whether it may be using it. It
   * blocks. The next checkpoint makes that durable, and deletes the old files.
   *
   * @param install runs on the appender thread, and says whether the log has taken the segment
   */
  public boolean install(PartitionLog log, SegmentBuilder builder, Predicate<Segment> install) {
    Segment built = builder.segment();
    boolean taken =
        tasks.call(() -> holds(log) && install.test(built)).exceptionally(stopped -> true).join();
    if (taken) {
      builder.keep();
    }
    return taken;
  }

  /**
   * Says that a log has changed in a way that only a checkpoint records. For the appender thread.
   */
  public void noteChange() {
    checkpointer.noteChange();
  }

  /** Syncs all logs, so that a restart has nothing to replay. */
  public CompletableFuture<Void> checkpoint() {
    return tasks.submit(checkpointer::take);
  }

  /** Whether all that was ever appended is in a checkpoint, and nothing more can be. */
  public boolean isClosedCleanly() {
    return checkpointer.thread().isTerminated() && !failure().isDone() && checkpointer.isCurrent();
  }

  /** Finishes what was submitted, and takes a last checkpoint unless the store has failed. */
  @Override
  public void close() throws IOException {
    if (chores.isShutdown()) {
      return;
    }
    chores.shutdown();
    try (journal) {
      long timeoutNanos = CLOSE_TIMEOUT.toNanos();
      chores.awaitTermination(timeoutNanos, NANOSECONDS);
      CompletableFuture<Void> last =
          tasks.submitBulky(
              () -> {
                copies.all().forEach(PartitionLog::seal);
                return checkpointer.take();
              });
      last.handle((done, cause) -> cause).get(timeoutNanos, NANOSECONDS);
      tasks
          .stopAfter(() -> copies.all().forEach(PartitionLog::seal))
          .get(timeoutNanos, NANOSECONDS);
      checkpointer.thread().shutdown();
      checkpointer.thread().awaitTermination(timeoutNanos, NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while taking the last checkpoint");
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("The last checkpoint did not finish", e);
    }
  }

  private boolean tidy() throws IOException {
    copies.tidy(System.nanoTime(), config.idleTime());
    checkpointer.takeIfChanged();
    checkpointer.shrinkJournal(
        freeSpace.isTight() ? Duration.ZERO : config.idleTime().multipliedBy(5));
    return true;
  }
}
