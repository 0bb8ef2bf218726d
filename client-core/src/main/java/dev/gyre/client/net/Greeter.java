package dev.gyre.client.net;

import dev.gyre.client.Credentials;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.security.ScramClient;
import dev.gyre.protocol.security.Tls;
import dev.gyre.protocol.security.TlsFailures;
import dev.gyre.protocol.wire.FrameReader;
import dev.gyre.protocol.wire.Handshake;
import io.netty.channel.Channel;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Opens a client's connections as its credentials ask: in the clear, or with TLS and a login.
 * Thread-safe. Whoever makes it closes it.
 */
public final class Greeter implements AutoCloseable {
  private final @Nullable Tls tls;
  private final @Nullable ScramClient user;
  private final UnaryOperator<Address> dial;

  /** Reads the credentials' files, or throws {@link GyreException} with what is wrong with one. */
  public Greeter(Credentials credentials) {
    tls = credentials.tls().map(Tls::forClient).orElse(null);
    user = credentials.scram().orElse(null);
    dial = credentials.dial();
  }

  /** Where to connect in order to reach the broker that has this address. */
  Address wayTo(Address broker) {
    return dial.apply(broker);
  }

  /** Gives a new channel the handlers that lead up to {@link Handshake.Completed}. */
  void prepare(Channel channel, Address broker, FrameReader reader) {
    if (tls == null) {
      reader.readDirectlyFrom(channel);
    } else {
      channel.pipeline().addLast(tls.connect(channel.alloc(), broker));
    }
    channel
        .pipeline()
        .addLast(
            new Handshake(
                reader, Limits.MAX_FRAME_BYTES, tls == null ? null : new ClientLogin(user)));
  }

  /** What a failure before the end of the handshake means, if it is not just a lost connection. */
  Optional<GyreException> explain(Throwable failure, Address broker) {
    if (failure instanceof GyreException refusal && refusal.code() == ErrorCode.LOGIN_FAILED) {
      String who = user == null ? "by certificate" : "of " + user.user();
      return Optional.of(
          new GyreException(
              refusal.code(), "The login " + who + " failed. " + refusal.getMessage()));
    }
    return tls == null ? Optional.empty() : TlsFailures.explain(failure, broker, tls.files());
  }

  @Override
  public void close() {
    if (tls != null) {
      tls.close();
    }
  }
}
