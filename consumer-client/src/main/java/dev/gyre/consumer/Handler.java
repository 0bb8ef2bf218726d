package dev.gyre.consumer;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.Serde;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Runs a function on every record of a group's topics, on threads of its own. Records of one key in
 * one partition run one after another, in order; all others may run in parallel. It commits what is
 * finished, out of order too, so a handover or a clean stop repeats nothing. A record that fails is
 * retried, and holds back only its key until the partition's window is full.
 *
 * <p>Thread-safe. It keeps the JVM alive until it has stopped. The caller closes it.
 */
public final class Handler implements AutoCloseable {
  private final Dispatcher dispatcher;
  private final Thread poller;
  private volatile @Nullable Throwable failure;

  private Handler(Dispatcher dispatcher, @Nullable DeadLetters deadLetters) {
    this.dispatcher = dispatcher;
    poller =
        new Thread(
            () -> {
              try (deadLetters) {
                failure = dispatcher.run();
              }
            },
            "gyre-handler-poll");
    poller.setDaemon(false);
  }

  /**
   * Blocks until the handler has stopped, because it was closed or cannot go on.
   *
   * @throws RecordsMissedException if records were removed, and it was not told to skip those
   * @throws GyreException for any other reason that it stopped by itself, or if its last commit
   *     failed
   */
  public void await() {
    try {
      poller.join();
    } catch (InterruptedException e) {
      throw GyreException.interrupted("the handler", e);
    }
    // A new exception, since try-with-resources cannot throw one twice.
    Throwable cause = failure;
    if (cause instanceof RecordsMissedException missed) {
      throw new RecordsMissedException(missed.missed());
    } else if (cause != null) {
      GyreException known = GyreException.from(cause);
      throw new GyreException(
          known.code(), "The handler has stopped. " + known.getMessage(), cause);
    }
  }

  /**
   * Starts no more calls, lets the running ones end (for the poll timeout at most), commits, and
   * leaves the group. It blocks and throws like {@link #await}, unless the handler's own function
   * or callback calls it.
   */
  @Override
  public void close() {
    dispatcher.stop();
    Thread caller = Thread.currentThread();
    if (!caller.equals(poller) && !dispatcher.isWorker(caller)) {
      await();
    }
  }

  /** The options of a handler, on top of those of its consumer. */
  public static final class Builder<K, V> {
    private static final int MAX_CONCURRENCY = 10_000;
    private static final int MIN_READY_TARGET = 256;
    private static final long MEMORY_BYTES = 32 << 20;
    private static final Duration LONGEST_BACKOFF = Duration.ofDays(1);

    private final Options options;
    private final Serde<K> keys;
    private final Serde<V> values;
    private final RecordHandler<K, V> function;
    private int concurrency = 1;
    private int window = Groups.MAX_FINISHED_RANGES;
    private Duration firstPause = Duration.ofMillis(100);
    private Duration longestPause = Duration.ofSeconds(30);
    private @Nullable String deadLetterTopic;
    private int attempts;
    private java.util.function.Consumer<HandlerFailure> onFailure = Builder::log;

    Builder(Options options, Serde<K> keys, Serde<V> values, RecordHandler<K, V> function) {
      if (options.group == null) {
        throw new IllegalStateException("A handler needs a group. Call group(...) before it.");
      }
      options.check();
      this.options = options;
      this.keys = keys;
      this.values = values;
      this.function = requireNonNull(function, "function");
    }

    /** How many calls may run at once, each on a thread: 1 by default, 10,000 at most. */
    public Builder<K, V> concurrency(int calls) {
      concurrency = checkCount("concurrency", calls, MAX_CONCURRENCY);
      return this;
    }

    /**
     * How many unfinished records of a partition may overtake each other: 1,024 by default and at
     * most. With 1, each partition is handled strictly in order.
     */
    public Builder<K, V> window(int records) {
      window = checkCount("window", records, Groups.MAX_FINISHED_RANGES);
      return this;
    }

    /**
     * The pause before a retry doubles from the first to the longest: 100 ms to 30 s by default.
     */
    public Builder<K, V> backoff(Duration first, Duration longest) {
      Options.checkRange("first pause", first, Duration.ofMillis(1), LONGEST_BACKOFF);
      longestPause = Options.checkRange("longest pause", longest, first, LONGEST_BACKOFF);
      firstPause = first;
      return this;
    }

    /**
     * Gives a record up after this many attempts. It is finished once it is stored in the topic,
     * with its origin and cause as headers. By default a record is retried for ever.
     */
    public Builder<K, V> deadLetters(String topic, int attempts) {
      if (options.subscribesTo(requireNonNull(topic, "topic"))) {
        throw new IllegalArgumentException(
            "The handler reads " + topic + " itself, so its dead letters need another topic.");
      }
      this.attempts = checkCount("number of attempts", attempts, Integer.MAX_VALUE);
      deadLetterTopic = topic;
      return this;
    }

    /**
     * Hears of every failed attempt, on the thread that made it. If it throws, the handler stops.
     * By default failures go to the {@link System.Logger} named after {@link Handler}.
     */
    public Builder<K, V> onFailure(java.util.function.Consumer<HandlerFailure> report) {
      onFailure = requireNonNull(report, "report");
      return this;
    }

    /**
     * Joins the group, and starts the threads.
     *
     * @throws GyreException if no server is a broker, or a topic does not exist
     */
    public Handler start() {
      var schedule =
          new Schedule(
              new Schedule.Limits(
                  window,
                  Math.max(MIN_READY_TARGET, 2 * concurrency),
                  MEMORY_BYTES,
                  firstPause.toNanos(),
                  longestPause.toNanos()));
      DeadLetters letters =
          deadLetterTopic == null ? null : new DeadLetters(options, deadLetterTopic, attempts);
      try {
        var dispatcher =
            new Dispatcher(
                options,
                concurrency,
                schedule,
                made ->
                    new Attempts<>(keys, values, function, letters, onFailure, made::fail)::make);
        var handler = new Handler(dispatcher, letters);
        handler.poller.start();
        return handler;
      } catch (RuntimeException e) {
        if (letters != null) {
          letters.close();
        }
        throw e;
      }
    }

    private static void log(HandlerFailure failure) {
      Dispatcher.LOG.log(
          System.Logger.Level.WARNING,
          "Attempt %d at offset %d of %s failed. The record %s."
              .formatted(
                  failure.attempt(),
                  failure.raw().offset(),
                  failure.raw().topicPartition(),
                  failure.deadLettered() ? "is in the dead-letter topic" : "will be retried"),
          failure.cause());
    }

    private static int checkCount(String name, int count, int most) {
      if (count < 1 || count > most) {
        throw new IllegalArgumentException(
            "The %s must be from 1 to %d, and is %d.".formatted(name, most, count));
      }
      return count;
    }
  }
}
