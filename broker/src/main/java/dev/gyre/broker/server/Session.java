package dev.gyre.broker.server;

import dev.gyre.broker.notice.ClientLog;
import dev.gyre.broker.vitals.Door;
import dev.gyre.broker.vitals.RequestKind;
import dev.gyre.broker.vitals.Vitals;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.CommitOffsets;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.FetchMetadata;
import dev.gyre.protocol.message.Produce;
import dev.gyre.protocol.wire.Frame;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLException;

/** One client's connection, from the end of its handshake. */
final class Session extends ChannelInboundHandlerAdapter {
  private static final ClientLog LOG = new ClientLog(Session.class);

  private final Channel channel;
  private final Admission admission;
  private final Outbox outbox;
  private final Requests requests;
  private final Streams streams;
  private final Vitals vitals;

  Session(
      Channel channel,
      Admission admission,
      Outbox outbox,
      Requests requests,
      Streams streams,
      Vitals vitals) {
    this.channel = channel;
    this.admission = admission;
    this.outbox = outbox;
    this.requests = requests;
    this.streams = streams;
    this.vitals = vitals;
  }

  @Override
  public void channelRead(ChannelHandlerContext ctx, Object message) {
    Frame frame = (Frame) message;
    Admission.Permit permit = admission.take();
    if (frame.requestId() == Frame.ONE_WAY) {
      CompletableFuture<?> handled = CompletableFuture.completedFuture(null);
      try {
        handled = streams.handle(frame.message());
      } finally {
        handled.whenCompleteAsync((done, failure) -> finish(frame, permit), this::onEventLoop);
      }
      return;
    }
    long startNanos = System.nanoTime();
    requests
        .answer(frame.message(), frame.payload())
        .whenCompleteAsync(
            (reply, failure) -> {
              vitals
                  .timings()
                  .onAnswered(Door.NATIVE, kindOf(frame.message()), System.nanoTime() - startNanos);
              outbox.send(frame.requestId(), failure == null ? reply : failureOf(failure));
              finish(frame, permit);
            },
            this::onEventLoop);
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext ctx) {
    if (channel.isWritable()) {
      // Not from inside the flush that is telling us.
      ctx.executor().execute(admission.reader()::resume);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext ctx) {
    admission.onClosed();
    streams.close();
    requests.onClosed();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    // The TLS handler wraps what it cannot decrypt.
    if (cause instanceof IOException || cause.getCause() instanceof SSLException) {
      LOG.debug("Lost {}: {}", channel.remoteAddress(), cause.toString());
    } else if (channel.isOpen()) {
      Failure failure = failureOf(cause);
      LOG.info("Closing the connection from {}. {}", channel.remoteAddress(), failure.message());
      outbox.send(Frame.ONE_WAY, failure);
    }
    channel.close();
  }

  /** A reply that is there at once is written at once, so it counts before more is admitted. */
  private void onEventLoop(Runnable task) {
    if (channel.eventLoop().inEventLoop()) {
      task.run();
    } else {
      channel.eventLoop().execute(task);
    }
  }

  private void finish(Frame frame, Admission.Permit permit) {
    frame.payload().release();
    admission.giveBack(permit);
  }

  private static RequestKind kindOf(Control request) {
    if (request instanceof Produce) {
      return RequestKind.PRODUCE;
    } else if (request instanceof CommitOffsets) {
      return RequestKind.COMMIT;
    }
    return request instanceof FetchMetadata ? RequestKind.METADATA : RequestKind.OTHER;
  }

  static Failure failureOf(Throwable thrown) {
    GyreException cause = GyreException.from(thrown);
    if (cause.code() == ErrorCode.INTERNAL) {
      LOG.error("A request has failed unexpectedly.", cause);
    }
    return Failure.of(cause);
  }
}
