package dev.gyre.kafka.wire;

import dev.gyre.broker.server.Wire;
import java.net.InetSocketAddress;
import org.apache.kafka.common.requests.RequestHeader;
import org.jspecify.annotations.Nullable;

/** One request's circumstances. */
public final class Call {
  private final RequestHeader header;
  private final Wire wire;
  private final String software;
  private @Nullable Runnable release;
  private boolean silent;

  Call(RequestHeader header, Wire wire, String software) {
    this.header = header;
    this.wire = wire;
    this.software = software;
  }

  public short version() {
    return header.apiVersion();
  }

  public String clientId() {
    return header.clientId();
  }

  /** The name of the client's library, if it has given one. */
  public String software() {
    return software;
  }

  /** The client's address, as Kafka writes it. */
  public String host() {
    return wire.channel().remoteAddress() instanceof InetSocketAddress peer
        ? "/" + peer.getAddress().getHostAddress()
        : "";
  }

  public Wire wire() {
    return wire;
  }

  /** The client expects no reply. */
  public void answerNothing() {
    silent = true;
  }

  /**
   * Says that the reply's memory is accounted for, until this runs: once it is sent, or cannot be.
   */
  public void releaseWith(Runnable onSent) {
    release = onSent;
  }

  RequestHeader header() {
    return header;
  }

  boolean isSilent() {
    return silent;
  }

  @Nullable Runnable release() {
    return release;
  }
}
