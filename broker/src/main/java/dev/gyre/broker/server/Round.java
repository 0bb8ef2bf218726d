package dev.gyre.broker.server;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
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

  /** Small enough that the bytes are still in a core's cache when the socket takes them. */
  private static final int MAX_BYTES = 512 << 10;

  private final List<Pusher.Stream> streams;
  private final int maxBytes;
  private final ByteBufAllocator allocator;
  private final MemoryBudget budget;
  private final Executor readers;
  private final Consumer<Round> onDone;

  private final List<Read> reads = new ArrayList<>();
  private ByteBuf memory = Unpooled.EMPTY_BUFFER;
  private int plannedBytes;

  /** One stream's part of the round. */
  static final class Read {
    final Pusher.Stream stream;
    int bytes;
    @Nullable Throwable failure;
    private final int index;

    private Read(Pusher.Stream stream, int index) {
      this.stream = stream;
      this.index = index;
    }
  }

  Round(
      List<Pusher.Stream> streams,
      int credit,
      ByteBufAllocator allocator,
      MemoryBudget budget,
      Executor readers,
      Consumer<Round> onDone) {
    this.streams = streams;
    this.maxBytes = Math.min(MAX_BYTES, credit);
    this.allocator = allocator;
    this.budget = budget;
    this.readers = readers;
    this.onDone = onDone;
  }

  void start() {
    readers.execute(this::plan);
  }

  List<Read> reads() {
    return reads;
  }

  /** The streams for which there was no room. */
  List<Pusher.Stream> skipped() {
    return streams.subList(reads.size(), streams.size());
  }

  ByteBuf retainedBytes(Read read) {
    return memory.retainedSlice(read.index, read.bytes);
  }

  void release() {
    memory.release();
    budget.release(plannedBytes);
  }

  private void plan() {
    // With less than half the room left, a stream with a backlog does better in the next round.
    for (int i = 0; i < streams.size() && plannedBytes <= maxBytes / 2; i++) {
      var read = new Read(streams.get(i), plannedBytes);
      reads.add(read);
      try {
        read.bytes = read.stream.reader.plan(maxBytes - plannedBytes);
        plannedBytes += read.bytes;
      } catch (RuntimeException | Error e) {
        read.failure = e;
      }
    }
    if (budget.acquire(plannedBytes, () -> readers.execute(this::fill))) {
      fill();
    }
  }

  private void fill() {
    try {
      memory = allocator.directBuffer(plannedBytes, plannedBytes).writerIndex(plannedBytes);
    } catch (OutOfMemoryError e) {
      reads.forEach(
          read ->
              read.failure =
                  new GyreException(
                      ErrorCode.UNAVAILABLE, "The broker is out of direct memory.", e));
    }
    for (Read read : reads) {
      try {
        if (read.failure == null && read.bytes > 0) {
          read.bytes = read.stream.reader.read(memory.nioBuffer(read.index, read.bytes));
        }
      } catch (RuntimeException | Error e) {
        read.failure = e;
      }
    }
    onDone.accept(this);
  }
}
