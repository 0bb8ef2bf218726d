package dev.gyre.broker.peer;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.client.net.Connection;
import dev.gyre.client.net.Line;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Credit;
import dev.gyre.protocol.message.Delivery;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.ReadCopy;
import dev.gyre.protocol.message.StreamEnded;
import dev.gyre.protocol.wire.Frame;
import io.netty.channel.EventLoop;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;

/** The committed part of another broker's copy, over a connection of its own. It blocks. */
record RemoteCopy(Peers peers, Line line, PartitionRef partition, long cleanEnd, long purgedEnd)
    implements CopySource {
  private static final int CREDIT_BYTES = 4 << 20;
  private static final int PATIENCE_SECONDS = 5;
  private static final long STREAM = 1;

  @Override
  public void read(long offset, Predicate<RecordBatch> taker) {
    EventLoop loop = peers.loop();
    // Credit bounds it.
    var arrivals = new LinkedBlockingQueue<Frame>();
    Connection connection =
        CompletableFuture.supplyAsync(() -> open(offset, arrivals), loop)
            .orTimeout(PATIENCE_SECONDS, SECONDS)
            .join();
    try {
      for (boolean more = true; more; ) {
        Frame frame = next(arrivals);
        int cost = Delivery.cost(frame.payload().readableBytes());
        try {
          if (frame.message() instanceof StreamEnded ended) {
            throw ended.failure().toException();
          }
          more = Delivery.batchesOf(frame.payload().nioBuffer()).stream().allMatch(taker);
        } finally {
          frame.payload().release();
        }
        loop.execute(() -> connection.send(new Credit(cost)));
      }
    } finally {
      loop.execute(
          () -> {
            connection.close("the repair is over");
            arrivals.forEach(frame -> frame.payload().release());
          });
    }
  }

  private Connection open(long offset, Queue<Frame> arrivals) {
    var connection = peers.connect(line, (from, frame) -> arrivals.add(frame));
    connection
        .ready()
        .thenRun(
            () -> {
              connection.send(new Credit(CREDIT_BYTES));
              connection.send(new ReadCopy(STREAM, partition, offset, cleanEnd, purgedEnd));
            });
    connection
        .closed()
        .thenAccept(
            cause ->
                arrivals.add(new Frame(Frame.ONE_WAY, new StreamEnded(STREAM, Failure.of(cause)))));
    return connection;
  }

  private Frame next(BlockingQueue<Frame> arrivals) {
    try {
      Frame frame = arrivals.poll(PATIENCE_SECONDS, SECONDS);
      if (frame == null) {
        throw new GyreException(
            ErrorCode.UNAVAILABLE, line.address() + " sends no more of its copy.");
      }
      return frame;
    } catch (InterruptedException e) {
      throw GyreException.interrupted("another replica", e);
    }
  }
}
