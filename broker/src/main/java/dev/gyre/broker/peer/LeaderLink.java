package dev.gyre.broker.peer;

import dev.gyre.broker.replica.Replicas;
import dev.gyre.broker.replication.Uplink;
import dev.gyre.client.net.Connection;
import dev.gyre.client.net.Line;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.Credit;
import dev.gyre.protocol.message.Delivery;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.StreamEnded;
import dev.gyre.protocol.wire.Frame;
import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection to another broker, on which the replicator follows it. Credit bounds what it
 * holds.
 */
final class LeaderLink implements Uplink {
  private static final Logger LOG = LoggerFactory.getLogger(LeaderLink.class);

  private final EventLoop loop;
  private final int broker;
  private final int creditBytes;
  private final Replicas replicas;
  private final Connection connection;

  /** What has been stored since the last grant. */
  private final AtomicInteger storedBytes = new AtomicInteger();

  LeaderLink(
      Peers peers,
      Line line,
      int broker,
      int creditBytes,
      Replicas replicas,
      CompletableFuture<Void> warm) {
    loop = peers.loop();
    this.broker = broker;
    this.creditBytes = creditBytes;
    this.replicas = replicas;
    connection = peers.connect(line, (from, frame) -> onPush(frame));
    connection.ready().runAfterBothAsync(warm, this::open, loop);
  }

  Connection connection() {
    return connection;
  }

  @Override
  public int broker() {
    return broker;
  }

  @Override
  public void send(FromFollower message) {
    post(message);
  }

  private void open() {
    if (!connection.closed().isDone()) {
      // A follower's message first, so that the other end gives this connection the peers' memory.
      connection.send(new FromFollower.Echo(0));
      connection.send(new Credit(creditBytes));
      replicas.run(replicator -> replicator.onOpened(this));
      connection.closed().thenRun(() -> replicas.run(replicator -> replicator.onClosed(this)));
    }
  }

  private void onPush(Frame frame) {
    if (frame.message() instanceof Delivery delivery) {
      onDelivery(delivery.stream(), frame.payload());
      return;
    }
    frame.payload().release();
    if (frame.message() instanceof FromLeader message) {
      replicas.run(replicator -> replicator.onMessage(this, message));
    }
  }

  private void onDelivery(long stream, ByteBuf payload) {
    int cost = Delivery.cost(payload.readableBytes());
    CompletableFuture<Boolean> handled;
    try {
      List<RecordBatch> batches = Delivery.batchesOf(payload.nioBuffer());
      batches.forEach(RecordBatch::verifyChecksum);
      handled = replicas.runBulky(replicator -> replicator.onBatches(stream, batches));
    } catch (GyreException damage) {
      // The leader verifies the first read of the next stream, and repairs what it finds.
      LOG.warn("Broker {} sent a damaged batch. {}", broker, damage.getMessage());
      handled =
          replicas.run(
              replicator ->
                  replicator.onMessage(this, new StreamEnded(stream, Failure.of(damage))));
    }
    handled.whenComplete(
        (done, failure) -> {
          payload.release();
          if (storedBytes.addAndGet(cost) >= Credit.FOLLOWER_GRANT_BYTES) {
            int grant = storedBytes.getAndSet(0);
            if (grant > 0) {
              post(new Credit(grant));
            }
          }
        });
  }

  private void post(Control message) {
    try {
      loop.execute(() -> connection.send(message));
    } catch (RejectedExecutionException stopping) {
      // The connection has closed with the loop.
    }
  }
}
