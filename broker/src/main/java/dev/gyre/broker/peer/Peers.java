package dev.gyre.broker.peer;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.cluster.ClusterView;
import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.replica.Replicas;
import dev.gyre.client.Credentials;
import dev.gyre.client.net.Connection;
import dev.gyre.client.net.Greeter;
import dev.gyre.client.net.Line;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.Request;
import dev.gyre.protocol.wire.EventLoops;
import dev.gyre.zookeeper.BindingNode;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Keeps a {@link Peer} for the current run of every other broker. Thread-safe. */
public final class Peers implements AutoCloseable {
  /** What all leaders together may have on its way to this broker, and the bounds for each. */
  private static final int CREDIT_BYTES = 64 << 20;

  private static final int MIN_CREDIT_BYTES = 1 << 20;
  private static final int MAX_CREDIT_BYTES = 8 << 20;

  private static final int PATIENCE_SECONDS = 3;

  private final int self;
  private final Replicas replicas;
  private final Cluster cluster;
  private final Greeter greeter;
  private final EventLoopGroup group = EventLoops.start(1, "gyre-peers", /* daemon= */ false);
  private final EventLoop loop = group.next();

  // Owned by the loop.
  private final Map<Integer, Peer> peers = new HashMap<>();
  private final CompletableFuture<Void> warm;
  private boolean closed;

  /**
   * It follows nobody until {@code warm} completes, so that its first append holds no commit up.
   */
  public Peers(
      int self,
      Replicas replicas,
      Cluster cluster,
      Credentials credentials,
      CompletableFuture<Void> warm) {
    greeter = new Greeter(credentials);
    this.self = self;
    this.replicas = replicas;
    this.cluster = cluster;
    this.warm = warm;
  }

  EventLoop loop() {
    return loop;
  }

  /** Starts to connect, and to log in. For the loop. */
  Connection connect(Line line, Connection.Pushes pushes) {
    return new Connection(loop, greeter, line, pushes);
  }

  /** Asks every registered broker, this one included. The reply of one that gives none is empty. */
  public <R extends Control> CompletableFuture<Map<Integer, Optional<R>>> askAll(
      Request<R> request) {
    Standing standing = cluster.view().standing();
    var asked = new TreeMap<Integer, CompletableFuture<Optional<R>>>();
    for (int broker : standing.state().alive().keySet()) {
      asked.put(
          broker,
          ask(standing.binding(broker), request)
              .handle((reply, failure) -> Optional.ofNullable(reply)));
    }
    return CompletableFuture.allOf(asked.values().toArray(CompletableFuture<?>[]::new))
        .thenApply(
            all -> {
              var replies = new TreeMap<Integer, Optional<R>>();
              asked.forEach((broker, reply) -> replies.put(broker, reply.join()));
              return replies;
            });
  }

  /** Asks a broker, which may be this one, over a connection of its own. It ends within seconds. */
  public <R extends Control> CompletableFuture<R> ask(BindingNode broker, Request<R> request) {
    CompletableFuture<Connection> opened =
        CompletableFuture.supplyAsync(
            () -> connect(lineTo(broker), (from, frame) -> frame.payload().release()), loop);
    return opened
        .thenComposeAsync(
            connection -> connection.ready().thenCompose(ready -> ready.request(request)), loop)
        .orTimeout(PATIENCE_SECONDS, SECONDS)
        .whenComplete(
            (reply, failure) ->
                opened.thenAcceptAsync(
                    connection -> connection.close("the question is settled"), loop));
  }

  public void apply(ClusterView view) {
    if (!loop.isShuttingDown()) {
      loop.execute(() -> applyNow(view.standing()));
    }
  }

  @Override
  public void close() {
    loop.execute(
        () -> {
          closed = true;
          peers.values().forEach(Peer::close);
        });
    greeter.close();
    group.shutdownGracefully(0, 5, SECONDS).awaitUninterruptibly(5, SECONDS);
  }

  static Line lineTo(BindingNode broker) {
    return new Line(new Address(broker.peerHost(), broker.peerPort()), 0);
  }

  private void applyNow(Standing standing) {
    Set<Integer> brokers = standing.state().bindings().keySet();
    int credit =
        Math.max(
            MIN_CREDIT_BYTES,
            Math.min(MAX_CREDIT_BYTES, CREDIT_BYTES / Math.max(1, brokers.size())));
    for (int broker : closed ? Set.<Integer>of() : brokers) {
      BindingNode binding = standing.binding(broker);
      Peer peer = peers.get(broker);
      if (broker != self && (peer == null || !peer.is(binding))) {
        if (peer != null) {
          peer.close();
        }
        peer =
            new Peer(
                loop,
                binding,
                cluster,
                line -> new LeaderLink(this, line, broker, credit, replicas, warm));
        peers.put(broker, peer);
      }
      if (peer != null) {
        peer.update(standing.isRegistered(broker));
      }
    }
  }
}
