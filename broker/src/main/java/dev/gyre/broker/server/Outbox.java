package dev.gyre.broker.server;

import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.wire.Frame;
import dev.gyre.protocol.wire.SendProgress;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;

/** Writes a connection's frames, and notices a peer that has stopped reading them. */
public final class Outbox {
  private final Channel channel;
  private final MemoryBudget unreadReplies;
  private final SendProgress sendProgress = new SendProgress();
  private int unwritten;
  private long lastProgressNanos = System.nanoTime();

  Outbox(Channel channel, MemoryBudget unreadReplies) {
    this.channel = channel;
    this.unreadReplies = unreadReplies;
  }

  /**
   * Queues a frame whose memory the caller accounts for. The future completes when the socket has
   * taken it, or the connection has closed.
   */
  public ChannelFuture write(Object frame) {
    if (unwritten++ == 0) {
      lastProgressNanos = System.nanoTime();
    }
    return channel
        .write(frame)
        .addListener(
            written -> {
              unwritten--;
              lastProgressNanos = System.nanoTime();
            });
  }

  public void flush() {
    channel.flush();
  }

  void send(int requestId, Control message) {
    send(new Frame(requestId, message));
  }

  /** Sends a frame now. If it has to wait and too many replies do, the connection is closed. */
  public void send(Object frame) {
    long before = SendProgress.unsentBytes(channel);
    ChannelFuture written = write(frame);
    int bytes = (int) (SendProgress.unsentBytes(channel) - before);
    flush();
    if (written.isDone()) {
      return;
    }
    if (unreadReplies.tryAcquire(bytes)) {
      written.addListener(done -> unreadReplies.release(bytes));
    } else {
      channel.close();
    }
  }

  boolean isQuietSince(long nanos) {
    return unwritten == 0 && lastProgressNanos - nanos < 0;
  }

  boolean isStuckSince(long nanos) {
    if (sendProgress.hasAdvanced(channel)) {
      lastProgressNanos = System.nanoTime();
    }
    return unwritten > 0 && lastProgressNanos - nanos < 0;
  }
}
