package dev.gyre.protocol.wire;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOutboundBuffer;

/** Tells a slow link from a stuck one, in the middle of a large frame. For the event loop. */
public final class SendProgress {
  private long lastUnsentBytes;

  /** What has been written to the channel, and not yet taken by the socket. */
  public static long unsentBytes(Channel channel) {
    ChannelOutboundBuffer waiting = channel.unsafe().outboundBuffer();
    return waiting == null ? 0 : waiting.totalPendingWriteBytes() - waiting.currentProgress();
  }

  /** Whether the socket has taken some of what was waiting at the last call. */
  public boolean hasAdvanced(Channel channel) {
    long unsentBytes = unsentBytes(channel);
    boolean advanced = unsentBytes < lastUnsentBytes;
    lastUnsentBytes = unsentBytes;
    return advanced;
  }
}
