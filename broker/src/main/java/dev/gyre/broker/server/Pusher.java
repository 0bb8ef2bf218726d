package dev.gyre.broker.server;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.broker.replica.PartitionReader;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Delivery;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.StreamEnded;
import dev.gyre.protocol.wire.Frame;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Pushes one connection's streams in turn, while it has credit and its socket takes more. One round
 * of reads runs at a time, so a consumer that stalls holds a round or two of memory and no more.
 */
final class Pusher {

  /** One is written while the next is read. */
  private static final int MAX_ROUNDS = 2;

  private static final int JUST_WRITTEN_BYTES = 64 << 10;

  /** A stream that is this close to its log's end is keeping up with the producers. */
  private static final int LIVE_BYTES = 4 << 20;

  private final Channel channel;
  private final Outbox outbox;
  private MemoryBudget budget;
  private final Executor readers;
  private final boolean sendsFiles;

  private final Map<Long, Stream> streams = new HashMap<>();
  private final Turns<Stream> ready = new Turns<>();
  private final PacedQueue<Stream> paced =
      new PacedQueue<>(Comparator.comparingLong(stream -> stream.id), System.nanoTime());
  private final CopyWindow window = new CopyWindow();

  /** Streams that had caught up when a commit came. One sync's commits are taken together. */
  private final Queue<Stream> news = new ConcurrentLinkedQueue<>();

  private final AtomicBoolean newsScheduled = new AtomicBoolean();
  private long credit;
  private boolean reading;
  private int rounds;

  /** Whether the last round was of paced streams. They take every other round at most. */
  private boolean pacedLast;

  private @Nullable Future<?> paceTimer;

  /** One subscription. */
  final class Stream {
    final long id;
    final PartitionReader reader;

    /** Whether it is in the queue or in a round, or on its way there. */
    private final AtomicBoolean queued = new AtomicBoolean(true);

    private boolean isPaced;
    private boolean ended;

    private Stream(long id, boolean isPaced, Function<Runnable, PartitionReader> opener) {
      this.id = id;
      this.isPaced = isPaced;
      reader = opener.apply(this::onNews);
    }

    private void onNews() {
      if (!queued.get() && !queued.getAndSet(true)) {
        news.add(this);
        if (!newsScheduled.getAndSet(true)) {
          channel.eventLoop().execute(Pusher.this::takeNews);
        }
      }
    }
  }

  /** The kernel can send from files only if the bytes need no encrypting. */
  Pusher(
      Channel channel, Outbox outbox, MemoryBudget budget, Executor readers, boolean sendsFiles) {
    this.sendsFiles = sendsFiles;
    this.channel = channel;
    this.outbox = outbox;
    this.budget = budget;
    this.readers = readers;
  }

  /** Takes the memory of later rounds from here. */
  void useBudget(MemoryBudget other) {
    budget = other;
  }

  void grant(int bytes) {
    credit = Math.min(Integer.MAX_VALUE, credit + bytes);
    window.onGranted(bytes);
    push();
  }

  boolean has(long id) {
    return streams.containsKey(id);
  }

  /** Starts a stream. The opener is given what to run on news, and may throw. */
  void open(long id, boolean isPaced, Function<Runnable, PartitionReader> opener) {
    close(id);
    // Streams that have ended stay in the queue until there is credit to get to them.
    if (ready.size() > 2 * streams.size()) {
      ready.removeIf(stream -> stream.ended);
    }
    var stream = new Stream(id, isPaced, opener);
    streams.put(id, stream);
    requeue(stream);
    push();
  }

  void setPace(long bytesPerSecond) {
    paced.setRate(bytesPerSecond, System.nanoTime());
    window.setRate(bytesPerSecond);
    stopPaceTimer();
    push();
  }

  void unpace(long id) {
    Stream stream = streams.get(id);
    if (stream != null) {
      stream.isPaced = false;
      if (paced.remove(stream)) {
        enqueue(stream, true);
        push();
      }
    }
  }

  void refuse(long id, GyreException cause) {
    outbox.send(Frame.ONE_WAY, new StreamEnded(id, Failure.of(cause)));
  }

  void close(long id) {
    Stream stream = streams.get(id);
    if (stream != null) {
      end(stream);
    }
  }

  void close() {
    List.copyOf(streams.values()).forEach(this::end);
    stopPaceTimer();
  }

  private void push() {
    push(false);
  }

  /**
   * Starts a round if one is due. What is in the page cache is read here, which cannot block, and
   * saves two thread switches.
   */
  private void push(boolean justWritten) {
    if (reading || credit <= 0 || rounds == MAX_ROUNDS) {
      return;
    }
    List<Stream> turn = nextTurn();
    boolean isPaced = pacedLast;
    if (!turn.isEmpty()) {
      reading = true;
      rounds++;
      new Round(
              turn,
              (int) (isPaced ? Math.min(credit, paced.roundBytes()) : credit),
              sendsFiles,
              channel.alloc(),
              budget,
              readers,
              round -> channel.eventLoop().execute(() -> deliver(round, isPaced)))
          .start(
              (justWritten && !isPaced)
                      || turn.stream().allMatch(stream -> stream.reader.isInRecentSegment())
                  ? Runnable::run
                  : readers);
    }
  }

  private List<Stream> nextTurn() {
    for (int lanes = 0; lanes < 2; lanes++) {
      pacedLast = !pacedLast && hasCopiesToSend();
      List<Stream> turn =
          pacedLast
              ? paced.take(Round.MAX_STREAMS, System.nanoTime())
              : ready.take(Round.MAX_STREAMS, stream -> !stream.ended);
      if (!turn.isEmpty()) {
        return turn;
      }
    }
    if (hasCopiesToSend() && paceTimer == null) {
      paceTimer =
          channel
              .eventLoop()
              .schedule(
                  () -> {
                    paceTimer = null;
                    push();
                  },
                  paced.delayNanos(System.nanoTime()),
                  NANOSECONDS);
    }
    return List.of();
  }

  private boolean hasCopiesToSend() {
    return !paced.isEmpty() && window.isOpen();
  }

  private void stopPaceTimer() {
    if (paceTimer != null) {
      paceTimer.cancel(false);
      paceTimer = null;
    }
  }

  private void enqueue(Stream stream, boolean isLive) {
    if (!stream.isPaced) {
      ready.add(stream, isLive);
    } else if (!stream.ended) {
      paced.add(stream);
    }
  }

  private void takeNews() {
    newsScheduled.set(false);
    boolean justWritten = ready.isEmpty();
    for (Stream stream; (stream = news.poll()) != null; ) {
      enqueue(stream, true);
      justWritten &= stream.reader.isWithin(JUST_WRITTEN_BYTES);
    }
    push(justWritten);
  }

  /** It clears the flag before it looks, so a commit in between is not missed. */
  private void requeue(Stream stream) {
    stream.queued.set(false);
    if (!stream.ended && stream.reader.isReady() && !stream.queued.getAndSet(true)) {
      enqueue(stream, stream.reader.isWithin(LIVE_BYTES));
    }
  }

  private void deliver(Round round, boolean isPaced) {
    reading = false;
    if (isPaced) {
      round.skipped().forEach(stream -> enqueue(stream, false));
    } else {
      ready.putBack(round.skipped());
    }
    var frames = new ArrayList<Object>();
    for (Round.Read read : round.reads()) {
      Stream stream = read.stream;
      if (!stream.ended && read.failure != null) {
        end(stream);
        frames.add(
            new Frame(Frame.ONE_WAY, new StreamEnded(stream.id, Session.failureOf(read.failure))));
      } else if (!stream.ended && read.span != null) {
        int cost = Delivery.cost(read.span.length());
        credit -= cost;
        window.onSent(cost, isPaced);
        paced.spend(isPaced ? read.span.length() : 0);
        frames.add(read.toFrame(read.span));
      }
      requeue(stream);
    }

    round.dropCopies();
    push();
    ChannelFuture last = channel.newSucceededFuture();
    for (Object frame : frames) {
      last = outbox.write(frame);
    }
    last.addListener(
        written -> {
          round.release();
          rounds--;
          push();
        });
    outbox.flush();
  }

  private void end(Stream stream) {
    stream.ended = true;
    stream.reader.close();
    paced.remove(stream);
    streams.remove(stream.id);
  }
}
