package dev.gyre.broker.server;

import dev.gyre.broker.replica.PartitionReader;
import dev.gyre.broker.replica.ReadService;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.Credit;
import dev.gyre.protocol.message.Delivery;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.StreamEnded;
import dev.gyre.protocol.message.Subscribe;
import dev.gyre.protocol.message.Unsubscribe;
import dev.gyre.protocol.wire.Frame;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Pushes one connection's streams in turn, while it has credit and its socket takes more. One round
 * of reads runs at a time, so a consumer that stalls holds a round or two of memory and no more.
 */
final class Pusher {

  /** One is written while the next is read. */
  private static final int MAX_ROUNDS = 2;

  private final Channel channel;
  private final Outbox outbox;
  private final ReadService reads;
  private final MemoryBudget budget;
  private final Executor readers;

  private final Map<Long, Stream> streams = new HashMap<>();
  private final ArrayDeque<Stream> ready = new ArrayDeque<>();

  /** Streams that had caught up when a commit came. One sync's commits are taken together. */
  private final Queue<Stream> news = new ConcurrentLinkedQueue<>();

  private final AtomicBoolean newsScheduled = new AtomicBoolean();
  private long credit;
  private boolean reading;
  private int rounds;

  /** One subscription. */
  final class Stream {
    final long id;
    final PartitionReader reader;

    /** Whether it is in the queue or in a round, or on its way there. */
    private final AtomicBoolean queued = new AtomicBoolean(true);

    private boolean ended;

    private Stream(Subscribe request) {
      id = request.stream();
      reader = reads.open(request.partition(), request.offset(), this::onNews);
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

  Pusher(Channel channel, Outbox outbox, ReadService reads, MemoryBudget budget, Executor readers) {
    this.channel = channel;
    this.outbox = outbox;
    this.reads = reads;
    this.budget = budget;
    this.readers = readers;
  }

  /** Throws {@link GyreException} if the message breaks the protocol. */
  void handle(Control message) {
    if (message instanceof Credit grant && grant.bytes() > 0) {
      credit = Math.min(Integer.MAX_VALUE, credit + grant.bytes());
      push();
    } else if (message instanceof Subscribe request && !streams.containsKey(request.stream())) {
      subscribe(request);
    } else if (message instanceof Unsubscribe request) {
      Stream stream = streams.get(request.stream());
      if (stream != null) {
        end(stream);
      }
    } else {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST,
          "Did not expect this " + message.getClass().getSimpleName() + ".");
    }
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
    var turn = new ArrayList<Stream>();
    while (turn.size() < Round.MAX_STREAMS && !ready.isEmpty()) {
      Stream stream = ready.remove();
      if (!stream.ended) {
        turn.add(stream);
      }
    }
    if (!turn.isEmpty()) {
      reading = true;
      rounds++;
      new Round(
              turn,
              (int) credit,
              channel.alloc(),
              budget,
              readers,
              round -> channel.eventLoop().execute(() -> deliver(round)))
          .start(
              justWritten || turn.stream().allMatch(stream -> stream.reader.isInRecentSegment())
                  ? Runnable::run
                  : readers);
    }
  }

  void close() {
    List.copyOf(streams.values()).forEach(this::end);
  }

  private void subscribe(Subscribe request) {
    try {
      // Streams that have ended stay in the queue until there is credit to get to them.
      if (ready.size() > 2 * streams.size()) {
        ready.removeIf(stream -> stream.ended);
      }
      var stream = new Stream(request);
      streams.put(stream.id, stream);
      requeue(stream);
      push();
    } catch (GyreException refusal) {
      outbox.send(Frame.ONE_WAY, new StreamEnded(request.stream(), Failure.of(refusal)));
    }
  }

  private void takeNews() {
    newsScheduled.set(false);
    boolean justWritten = ready.isEmpty();
    for (Stream stream; (stream = news.poll()) != null; ) {
      ready.add(stream);
      justWritten &= stream.reader.isNearEnd();
    }
    push(justWritten);
  }

  /** It clears the flag before it looks, so a commit in between is not missed. */
  private void requeue(Stream stream) {
    stream.queued.set(false);
    if (!stream.ended && stream.reader.isReady() && !stream.queued.getAndSet(true)) {
      ready.add(stream);
    }
  }

  private void deliver(Round round) {
    reading = false;
    List<Stream> skipped = round.skipped();
    for (int i = skipped.size() - 1; i >= 0; i--) {
      ready.addFirst(skipped.get(i));
    }
    var frames = new ArrayList<Object>();
    for (Round.Read read : round.reads()) {
      Stream stream = read.stream;
      if (!stream.ended && read.failure != null) {
        end(stream);
        frames.add(
            new Frame(Frame.ONE_WAY, new StreamEnded(stream.id, Session.failureOf(read.failure))));
      } else if (!stream.ended && read.span != null) {
        credit -= Delivery.cost(read.span.length());
        frames.add(read.toFrame(read.span));
      }
      requeue(stream);
    }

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
    streams.remove(stream.id);
  }
}
