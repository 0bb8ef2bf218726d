package dev.gyre.broker.server;

import dev.gyre.broker.log.Span;
import dev.gyre.protocol.message.Delivery;
import dev.gyre.protocol.wire.FileFrame;
import dev.gyre.protocol.wire.Frame;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.DefaultFileRegion;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One trip to the reader threads for a connection's streams: it sizes their reads, waits for that
 * much memory, and fills it. It belongs to one thread at a time.
 */
final class Round {
  static final int MAX_STREAMS = 64;

  private static final int MAX_BYTES = 1 << 20;

  /**
   * From this size on, it is cheaper to let the kernel send a span from its file. That does not
   * block the event loop, because the span is in the page cache: it was just verified, or recently
   * written.
   */
  private static final int MIN_FILE_BYTES = 64 << 10;

  private final List<Pusher.Stream> streams;
  private final int maxBytes;
  private final int minFileBytes;
  private final ByteBufAllocator allocator;
  private final MemoryBudget budget;
  private final Executor readers;
  private final Consumer<Round> onDone;

  private final List<Read> reads = new ArrayList<>();

  private int plannedBytes;

  /** The part of that which waits in memory until the socket has taken it. */
  private int keptBytes;

  /** One stream's part of the round. */
  static final class Read {
    final Pusher.Stream stream;
    @Nullable Span span;
    @Nullable Throwable failure;
    private int plannedBytes;

    /** The span's bytes, unless they are sent from the file. */
    private @Nullable ByteBuf copy;

    private Read(Pusher.Stream stream) {
      this.stream = stream;
    }

    /** The frame that delivers the span. */
    Object toFrame(Span found) {
      var delivery = new Delivery(stream.id);
      return copy != null
          ? new Frame(Frame.ONE_WAY, delivery, copy.retainedSlice(found.index(), found.length()))
          : new FileFrame(
              delivery,
              new DefaultFileRegion(found.file().toFile(), found.position(), found.length()));
    }
  }

  Round(
      List<Pusher.Stream> streams,
      int credit,
      boolean sendsFiles,
      ByteBufAllocator allocator,
      MemoryBudget budget,
      Executor readers,
      Consumer<Round> onDone) {
    this.streams = streams;
    this.maxBytes = Math.min(MAX_BYTES, credit);
    minFileBytes = sendsFiles ? MIN_FILE_BYTES : Integer.MAX_VALUE;
    this.allocator = allocator;
    this.budget = budget;
    this.readers = readers;
    this.onDone = onDone;
  }

  void start(Executor where) {
    where.execute(this::plan);
  }

  List<Read> reads() {
    return reads;
  }

  /** The streams for which there was no room. */
  List<Pusher.Stream> skipped() {
    return streams.subList(reads.size(), streams.size());
  }

  /** Leaves the bytes to the frames. Under TLS their encrypted form then takes their place. */
  void dropCopies() {
    for (Read read : reads) {
      if (read.copy != null) {
        read.copy.release();
      }
    }
  }

  void release() {
    budget.release(keptBytes);
  }

  private void plan() {
    // With less than half the room left, a stream with a backlog does better in the next round.
    for (int i = 0; i < streams.size() && plannedBytes <= maxBytes / 2; i++) {
      var read = new Read(streams.get(i));
      reads.add(read);
      try {
        read.plannedBytes = read.stream.reader.plan(maxBytes - plannedBytes);
        plannedBytes += read.plannedBytes;
      } catch (RuntimeException | Error e) {
        read.failure = e;
      }
    }
    if (budget.acquire(plannedBytes, () -> readers.execute(this::fill))) {
      fill();
    }
  }

  private void fill() {
    for (Read read : reads) {
      try {
        if (read.plannedBytes > 0) {
          fill(read);
        }
      } catch (RuntimeException | Error e) {
        read.failure = e;
      }
    }
    budget.release(plannedBytes - keptBytes);
    onDone.accept(this);
  }

  private void fill(Read read) {
    int bytes = read.plannedBytes;
    read.span = bytes < minFileBytes ? null : read.stream.reader.skipReading();
    if (read.span != null) {
      return;
    }
    ByteBuf memory = allocator.directBuffer(bytes, bytes).writerIndex(bytes);
    try {
      read.span = read.stream.reader.read(memory.nioBuffer());
      if (read.span != null && read.span.length() < minFileBytes) {
        read.copy = memory.retain();
        keptBytes += bytes;
      }
    } finally {
      memory.release();
    }
  }
}
