package dev.gyre.broker.store;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.broker.journal.Journal;
import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.OpenWriters;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.SegmentWriter;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce.Outcome;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * All the logs of one broker. Thread-safe: changes are made in order on the appender thread, and
 * their futures complete once they are durable. Callers bound how much they have outstanding.
 *
 * <p>After a failed write or a broken invariant it changes nothing more, and says so in {@link
 * #failure}. The next start recovers from what is durable.
 */
public final class LogStore implements Closeable {
  private static final Duration CLOSE_TIMEOUT = Duration.ofMinutes(2);

  private final ScheduledExecutorService appender;
  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
  private final SecureRandom random = new SecureRandom();
  private final Path scratch;
  private final Copies copies;
  private final Journal journal;
  private final Entries entries;
  private final FreeSpace freeSpace;
  private final Checkpointer checkpointer;

  /** Work for the appender thread. Its future completes when that work is durable. */
  private interface Change<T> {
    CompletableFuture<T> make() throws Exception;
  }

  private LogStore(
      DataDirectory directory,
      StoreConfig config,
      ScheduledExecutorService appender,
      Copies copies,
      Journal journal) {
    this.appender = appender;
    scratch = directory.layout().scratch();
    this.copies = copies;
    this.journal = journal;
    entries = new Entries(journal);
    freeSpace = new FreeSpace(directory, config.minFreeBytes());
    checkpointer = new Checkpointer(directory, copies, journal, this::fail);
    long interval = config.checkpointInterval().toNanos();
    appender.scheduleWithFixedDelay(
        () -> submit(() -> tidy(config)), interval, interval, NANOSECONDS);
  }

  /** Recovers a formatted directory. All that it then holds is durable. */
  public static LogStore open(DataDirectory directory, StoreConfig config)
      throws IOException, InterruptedException {
    ScheduledExecutorService appender =
        Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "gyre-appender"));
    var copies =
        new Copies(
            directory.layout().partitions(),
            new OpenWriters(config.maxOpenSegments(), config.blockBytes()),
            config.maxProducerStates());
    // Chronicle ties a queue to the thread that writes to it, so the replay runs there too.
    Future<Journal> recovered =
        appender.submit(
            () -> {
              long run = Recovery.recover(directory, copies).run();
              return Journal.begin(
                  directory.disk(),
                  directory.layout().journal(),
                  run,
                  config.journalFileBytes(),
                  config.journalBytes());
            });
    try {
      return new LogStore(directory, config, appender, copies, recovered.get());
    } catch (ExecutionException | InterruptedException e) {
      appender.execute(() -> copies.all().forEach(PartitionLog::seal));
      appender.shutdown();
      if (e instanceof InterruptedException interrupted) {
        throw interrupted;
      }
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
    }
  }

  /** Completes with the cause if the store stops. */
  public CompletableFuture<Throwable> failure() {
    return failure;
  }

  /** Loads Chronicle in the background, so that the first append does not wait for that. */
  public void warmUp() {
    submit(
        () -> {
          if (!freeSpace.isTight()) {
            SegmentWriter.warmUp(scratch);
          }
          return CompletableFuture.completedFuture(null);
        });
  }

  public @Nullable PartitionLog find(PartitionRef partition) {
    return copies.find(partition);
  }

  /** Makes an empty log for each partition that has none. The map's values are topic names. */
  public CompletableFuture<Void> create(Map<PartitionRef, String> partitions) {
    return submit(
        () -> {
          for (Map.Entry<PartitionRef, String> wanted : partitions.entrySet()) {
            if (copies.find(wanted.getKey()) == null) {
              entries.create(
                  copies
                      .add(new CopyName(random.nextLong(), wanted.getValue(), wanted.getKey()))
                      .name());
            }
          }
          return journal.sync();
        });
  }

  /**
   * Appends the batches in order. A batch that is stored already gets its first offset, and, like
   * the others, only once that is durable.
   */
  public CompletableFuture<List<Outcome>> append(List<Append> appends) {
    return submit(
        () -> {
          checkpointer.makeRoom();
          var outcomes = new ArrayList<Outcome>(appends.size());
          long nowNanos = System.nanoTime();
          for (Append append : appends) {
            try {
              outcomes.add(Outcome.stored(store(append, nowNanos)));
            } catch (GyreException refusal) {
              outcomes.add(Outcome.refused(refusal));
            }
          }
          return journal.sync().thenApply(durable -> outcomes);
        });
  }

  /** Deletes the logs of the topics. It completes when their files are gone for good. */
  public CompletableFuture<?> drop(Set<UUID> topicIds) {
    return submit(
        () -> {
          for (PartitionLog log : copies.all()) {
            if (topicIds.contains(log.name().partition().topicId())) {
              entries.drop(log.name());
              copies.drop(log.name());
            }
          }
          return checkpointer.take();
        });
  }

  /** Syncs all logs, so that a restart has nothing to replay. */
  public CompletableFuture<?> checkpoint() {
    return submit(checkpointer::take);
  }

  /** Finishes what was submitted, and takes a last checkpoint unless the store has failed. */
  @Override
  public void close() throws IOException {
    if (appender.isShutdown()) {
      return;
    }
    appender.execute(() -> copies.all().forEach(PartitionLog::seal));
    CompletableFuture<?> last = checkpoint();
    appender.shutdown();
    try (journal) {
      last.handle((done, cause) -> cause).get(CLOSE_TIMEOUT.toNanos(), NANOSECONDS);
      checkpointer.thread().shutdown();
      checkpointer.thread().awaitTermination(CLOSE_TIMEOUT.toNanos(), NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while taking the last checkpoint");
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("The last checkpoint did not finish", e);
    }
  }

  private long store(Append append, long nowNanos) throws IOException, InterruptedException {
    PartitionLog log = append.log();
    RecordBatch batch = append.batch();
    if (!log.equals(copies.find(log.name().partition()))
        || append.leaderEpoch() < log.lastEpoch()) {
      throw new GyreException(ErrorCode.NOT_LEADER, "The broker no longer leads it.");
    }
    OptionalLong original = log.findDuplicate(batch);
    if (original.isPresent()) {
      return original.getAsLong();
    }
    freeSpace.claim(batch.sizeInBytes(), nowNanos);
    batch.stampOffset(log.endOffset(), append.leaderEpoch());
    log.append(batch, append.segmentBytes(), nowNanos);
    entries.append(log.name(), batch, append.segmentBytes());
    return batch.baseOffset();
  }

  private CompletableFuture<Void> tidy(StoreConfig config) throws IOException {
    copies.tidy(System.nanoTime(), config.idleTime());
    checkpointer.takeIfChanged();
    checkpointer.shrinkJournal(
        freeSpace.isTight() ? Duration.ZERO : config.idleTime().multipliedBy(5));
    return CompletableFuture.completedFuture(null);
  }

  private <T> CompletableFuture<T> submit(Change<T> change) {
    var result = new CompletableFuture<T>();
    try {
      appender.execute(
          () ->
              make(change)
                  .whenComplete(
                      (value, cause) -> {
                        if (cause == null) {
                          result.complete(value);
                        } else {
                          fail(cause);
                          result.completeExceptionally(stopped("its disk has failed"));
                        }
                      }));
    } catch (RejectedExecutionException e) {
      result.completeExceptionally(stopped("it was told to"));
    }
    return result;
  }

  private <T> CompletableFuture<T> make(Change<T> change) {
    try {
      return failure.isDone() ? CompletableFuture.failedFuture(failure.join()) : change.make();
    } catch (Throwable e) {
      // Errors too: a fault in mapped memory comes as an InternalError.
      return CompletableFuture.failedFuture(e);
    }
  }

  private void fail(Throwable cause) {
    Throwable inner = cause.getCause();
    boolean wrapper =
        cause instanceof CompletionException
            || cause instanceof ExecutionException
            || cause instanceof UncheckedIOException;
    if (wrapper && inner != null) {
      fail(inner);
    } else {
      failure.complete(cause);
    }
  }

  private static GyreException stopped(String reason) {
    return new GyreException(
        ErrorCode.UNAVAILABLE, "The broker is stopping, because " + reason + ".");
  }
}
