package dev.gyre.broker.peer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.client.net.Backoff;
import dev.gyre.client.net.Connection;
import dev.gyre.client.net.Line;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.BindingNode;
import io.netty.channel.EventLoop;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stays connected to one run of another broker, and tells the cluster while its port refuses. A
 * killed process shows within milliseconds that way, long before its session expires.
 */
final class Peer {
  private static final Logger LOG = LoggerFactory.getLogger(Peer.class);

  /** Each try costs both a handshake, and the other a line in its log. */
  private static final long BARRED_PAUSE_MILLIS = 2000;

  private final EventLoop loop;
  private final BindingNode binding;
  private final Cluster cluster;
  private final Function<Line, LeaderLink> links;
  private final Backoff backoff = new Backoff();
  private @Nullable Connection connection;
  private boolean dialling;
  private boolean registered;
  private boolean refusing;
  private boolean closed;

  /** Why it was last barred, so that each reason is logged once. */
  private @Nullable String barredFor;

  Peer(EventLoop loop, BindingNode binding, Cluster cluster, Function<Line, LeaderLink> links) {
    this.loop = loop;
    this.binding = binding;
    this.cluster = cluster;
    this.links = links;
  }

  boolean is(BindingNode other) {
    return binding.incarnation().equals(other.incarnation());
  }

  void update(boolean isRegistered) {
    registered = isRegistered;
    if (!dialling) {
      dial();
    }
  }

  void close() {
    closed = true;
    setRefusing(false);
    if (connection != null) {
      connection.close("this run of it is over");
    }
  }

  private void dial() {
    // A broker that is neither registered nor listening is dead. Its next run has a peer of its
    // own.
    dialling = !closed && (registered || !refusing);
    if (dialling) {
      Connection opened = links.apply(Peers.lineTo(binding)).connection();
      connection = opened;
      opened
          .ready()
          .thenRun(
              () -> {
                backoff.reset();
                barredFor = null;
                setRefusing(false);
              });
      opened.closed().thenRun(() -> onClosed(opened));
    }
  }

  private void onClosed(Connection lost) {
    if (!closed) {
      GyreException reason = lost.closed().join();
      if (reason.code().barsEntry()) {
        noteBarred(reason);
      }
      setRefusing(refusing || lost.wasRefused());
      loop.schedule(
          this::dial,
          reason.code().barsEntry() ? BARRED_PAUSE_MILLIS : backoff.nextMillis(),
          MILLISECONDS);
    }
  }

  /** It keeps trying: the other broker may be about to get a new certificate, or the new secret. */
  private void noteBarred(GyreException reason) {
    if (!Objects.equals(barredFor, reason.getMessage())) {
      barredFor = reason.getMessage();
      LOG.warn(
          "Cannot replicate from another broker. {} All brokers need the same secret, and certificates that the others' tls-ca vouches for.",
          barredFor);
    }
  }

  private void setRefusing(boolean now) {
    if (refusing != now) {
      refusing = now;
      cluster.setRefusing(binding.incarnation(), now);
    }
  }
}
