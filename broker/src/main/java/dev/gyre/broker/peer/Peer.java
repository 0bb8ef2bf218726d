package dev.gyre.broker.peer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.client.net.Backoff;
import dev.gyre.client.net.Connection;
import dev.gyre.client.net.Line;
import dev.gyre.zookeeper.BindingNode;
import io.netty.channel.EventLoop;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Stays connected to one run of another broker, and tells the cluster while its port refuses. A
 * killed process shows within milliseconds that way, long before its session expires.
 */
final class Peer {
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
                setRefusing(false);
              });
      opened.closed().thenRun(() -> onClosed(opened));
    }
  }

  private void onClosed(Connection lost) {
    if (!closed) {
      setRefusing(refusing || lost.wasRefused());
      loop.schedule(this::dial, backoff.nextMillis(), MILLISECONDS);
    }
  }

  private void setRefusing(boolean now) {
    if (refusing != now) {
      refusing = now;
      cluster.setRefusing(binding.incarnation(), now);
    }
  }
}
