package dev.gyre.broker.server;

import dev.gyre.protocol.wire.Frame;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;

/** Writes a connection's frames, and notices a peer that has stopped reading them. */
final class Outbox {
  private final Channel channel;
  private int unwritten;
  private long lastProgressNanos;

  Outbox(Channel channel) {
    this.channel = channel;
  }

  /** The future completes when the socket has taken the frame, or the connection has closed. */
  ChannelFuture write(Frame frame) {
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

  void flush() {
    channel.flush();
  }

  boolean isStuckSince(long nanos) {
    return unwritten > 0 && lastProgressNanos - nanos < 0;
  }
}
