package dev.gyre.broker.server;

import dev.gyre.broker.group.Contact;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.message.Share;
import dev.gyre.protocol.wire.Frame;
import io.netty.channel.Channel;
import java.net.InetSocketAddress;

/** A connection, as the coordinators of its groups see it. */
record MemberContact(Channel channel, Outbox outbox) implements Contact {
  @Override
  public String address() {
    return channel.remoteAddress() instanceof InetSocketAddress peer
        ? new Address(peer.getHostString(), peer.getPort()).toString()
        : "";
  }

  @Override
  public void push(Share share) {
    if (channel.isOpen()) {
      channel.eventLoop().execute(() -> outbox.send(Frame.ONE_WAY, share));
    }
  }
}
