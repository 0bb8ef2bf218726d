package dev.gyre.consumer;

import dev.gyre.client.Serdes;
import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Bookmark;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A handler's polling thread. It feeds the schedule, commits what is finished, and gives a revoked
 * partition up once its calls have ended. It reads bytes, and leaves the serdes to the workers.
 */
final class Dispatcher {
  static final System.Logger LOG = System.getLogger(Handler.class.getName());

  private static final Duration COMMIT_PERIOD = Duration.ofMillis(100);

  private final Options options;
  private final Consumer<byte[], byte[]> consumer;
  private final Crew crew;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  /** What the coordinator is known to have, of the partitions that no commit is under way for. */
  private final Map<TopicPartition, Bookmark> stored = new HashMap<>();

  /** What {@link #lastCommit} carries. */
  private Map<TopicPartition, Bookmark> sent = new HashMap<>();

  private CompletableFuture<Void> lastCommit = CompletableFuture.completedFuture(null);

  /** Until when running calls may take, once it has been told to stop. */
  private volatile @Nullable Deadline stopping;

  /** Joins the group. */
  Dispatcher(
      Options options,
      int concurrency,
      Schedule schedule,
      Function<Dispatcher, Predicate<Task>> attempts) {
    this.options = options;
    Options own = options.copy();
    own.listener = new Handovers();
    own.windDown = this::windDown;
    consumer = Consumer.connect(own, Serdes.bytes(), Serdes.bytes());
    crew =
        new Crew(
            concurrency,
            schedule,
            attempts.apply(this),
            consumer.member()::isSure,
            consumer::wakeup);
  }

  /** Returns when it has stopped and left the group: with the reason, if that was a failure. */
  @Nullable Throwable run() {
    try (consumer) {
      crew.start();
      Deadline nextCommit = Deadline.after(COMMIT_PERIOD);
      while (!hasStopped()) {
        List<Message<byte[], byte[]>> records = poll(Duration.ofNanos(nextCommit.remainingNanos()));
        // If this fails, the positions are ahead of the schedule, and nothing more is committed.
        crew.change(schedule -> records.forEach(schedule::add));
        if (nextCommit.remainingNanos() <= 0) {
          commitChanges();
          nextCommit = Deadline.after(COMMIT_PERIOD);
        }
      }
      Map<TopicPartition, Bookmark> last = unstored();
      if (!last.isEmpty()) {
        consumer.member().commit(last);
      }
    } catch (Throwable e) {
      fail(e);
    } finally {
      crew.dismiss();
    }
    return failure.get();
  }

  /** Starts no more calls. Any thread may call it. */
  void stop() {
    crew.change(
        schedule -> {
          schedule.stop();
          stopping = stopping == null ? Deadline.after(options.pollTimeout) : stopping;
        });
    consumer.wakeup();
  }

  /** Any thread may call it. */
  void fail(Throwable cause) {
    if (failure.compareAndSet(null, cause)) {
      LOG.log(Level.ERROR, "The handler of group " + options.group + " stops.", cause);
    }
    stop();
  }

  boolean isWorker(Thread thread) {
    return crew.includes(thread);
  }

  private boolean hasStopped() {
    Deadline patience = stopping;
    if (patience == null) {
      return false;
    }
    if (crew.ask(Schedule::stop)) {
      return true;
    }
    if (patience.remainingNanos() > 0) {
      return false;
    }
    fail(
        new GyreException(
            ErrorCode.TIMED_OUT,
            "Calls were still running %s after the handler was stopped. Their records will be repeated."
                .formatted(Deadline.format(options.pollTimeout))));
    return true;
  }

  private List<Message<byte[], byte[]>> poll(Duration timeout) {
    try {
      steer();
      return consumer.poll(timeout, crew.ask(Schedule::isHungry));
    } catch (RuntimeException | Error e) {
      if (e instanceof GyreException known && known.code() == ErrorCode.TIMED_OUT) {
        LOG.log(Level.WARNING, "The handler of group " + options.group + " goes on waiting.", e);
      } else {
        fail(e);
      }
      return List.of();
    }
  }

  private void steer() {
    Schedule.Flow flow = crew.ask(Schedule::steer);
    consumer.pause(flow.pause());
    consumer.resume(flow.resume());
  }

  private boolean windDown(TopicPartition partition) {
    return crew.ask(schedule -> schedule.stop(partition));
  }

  private void commitChanges() {
    if (lastCommit.isDone()) {
      sent = unstored();
      if (!sent.isEmpty()) {
        stored.keySet().removeAll(sent.keySet());
        lastCommit = commit(sent);
      }
    }
  }

  private Map<TopicPartition, Bookmark> unstored() {
    if (lastCommit.isDone() && !lastCommit.isCompletedExceptionally()) {
      stored.putAll(sent);
    }
    Map<TopicPartition, Bookmark> changed = bookmarks(consumer.assignment());
    changed.entrySet().removeAll(stored.entrySet());
    return changed;
  }

  private CompletableFuture<Void> commit(Map<TopicPartition, Bookmark> bookmarks) {
    return consumer
        .member()
        .commitAsync(bookmarks)
        .whenComplete(
            (done, cause) -> {
              if (cause != null) {
                LOG.log(Level.WARNING, GyreException.from(cause).getMessage());
              }
            });
  }

  private Map<TopicPartition, Bookmark> bookmarks(List<TopicPartition> partitions) {
    var bookmarks = new HashMap<TopicPartition, Bookmark>();
    for (TopicPartition partition : partitions) {
      Place place = consumer.place(partition);
      bookmarks.put(
          partition,
          crew.ask(schedule -> schedule.bookmark(partition, place.position, place.finished)));
    }
    return bookmarks;
  }

  /**
   * Keeps the schedule's partitions those of the consumer, and tells the application's listener.
   */
  private final class Handovers implements GroupListener {
    @Override
    public void onGained(List<TopicPartition> partitions) {
      crew.change(schedule -> partitions.forEach(schedule::open));
      stored.putAll(bookmarks(partitions));
      steer();
      tell(() -> options.listener.onGained(partitions));
    }

    @Override
    public void onRevoked(List<TopicPartition> partitions) {
      tell(() -> options.listener.onRevoked(partitions));
      commit(bookmarks(partitions));
      forget(partitions);
    }

    @Override
    public void onLost(List<TopicPartition> partitions) {
      forget(partitions);
      LOG.log(
          Level.WARNING,
          "The handler was evicted from group %s. What it had not committed of %s will be repeated."
              .formatted(options.group, partitions));
      tell(() -> options.listener.onLost(partitions));
    }

    private void forget(List<TopicPartition> partitions) {
      crew.change(schedule -> partitions.forEach(schedule::close));
      partitions.forEach(stored::remove);
      partitions.forEach(sent::remove);
    }

    private void tell(Runnable callback) {
      try {
        callback.run();
      } catch (Throwable e) {
        fail(e);
      }
    }
  }
}
