package dev.gyre.broker.server;

import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the ports that a broker listens on. */
public final class Ports {
  private static final Logger LOG = LoggerFactory.getLogger(Ports.class);

  private Ports() {}

  /**
   * Binds a port, or throws {@link GyreException} with the reason as its cause.
   *
   * @param flag how a user chooses another
   */
  public static Channel bind(ServerBootstrap server, String host, int port, String flag) {
    ChannelFuture bound =
        server
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.SO_REUSEADDR, true)
            .bind(host, port)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new GyreException(
          ErrorCode.UNAVAILABLE,
          "Cannot listen on %s: %s. Stop what uses it, or choose another %s or --host."
              .formatted(
                  new Address(host, port),
                  Objects.requireNonNullElse(
                      bound.cause().getMessage(), "the host name is unknown"),
                  flag),
          bound.cause());
    }
    return bound.channel();
  }

  /**
   * Binds the wanted port. For {@code auto} that is the usual one, or any if that is taken.
   *
   * @param whatIs what is served there, with its verb
   * @param bind binds a port, and returns its number
   */
  public static int choose(String wanted, int usual, String whatIs, IntUnaryOperator bind) {
    if (!wanted.equals(BrokerSettings.AUTO)) {
      return bind.applyAsInt(Integer.parseInt(wanted));
    }
    try {
      return bind.applyAsInt(usual);
    } catch (GyreException taken) {
      int port = bind.applyAsInt(0);
      LOG.info("Port {} is taken, so {} served on {}.", usual, whatIs, port);
      return port;
    }
  }
}
