package dev.gyre.broker.server;

import dev.gyre.broker.access.Services;
import dev.gyre.broker.replication.Downlink;
import dev.gyre.broker.replication.Horizon;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.wire.Frame;
import io.netty.channel.Channel;
import java.util.concurrent.CompletableFuture;

/** The leader's end of a follower's connection. The replicator calls it from its own thread. */
final class FollowerSession implements Downlink {
  private final Channel channel;
  private final Outbox outbox;
  private final Pusher pusher;
  private final Services.Replication services;

  FollowerSession(Channel channel, Outbox outbox, Pusher pusher, Services.Replication services) {
    this.channel = channel;
    this.outbox = outbox;
    this.pusher = pusher;
    this.services = services;
  }

  /** Completes once the replicator has handled the message. */
  CompletableFuture<?> handle(FromFollower message) {
    return services.replicas().run(replicator -> replicator.onMessage(this, message));
  }

  void onClosed() {
    services.replicas().run(replicator -> replicator.onClosed(this));
  }

  @Override
  public void send(FromLeader message) {
    post(
        () -> {
          outbox.write(new Frame(Frame.ONE_WAY, message));
          outbox.flush();
        });
  }

  @Override
  public void push(
      long stream, PartitionRef partition, Horizon horizon, long offset, boolean paced) {
    post(
        () -> {
          try {
            pusher.open(
                stream,
                paced,
                onNews -> services.reads().openForFollower(partition, horizon, offset, onNews));
          } catch (GyreException refusal) {
            pusher.refuse(stream, refusal);
          }
        });
  }

  @Override
  public void setPace(long bytesPerSecond) {
    post(() -> pusher.setPace(bytesPerSecond));
  }

  @Override
  public void unpace(long stream) {
    post(() -> pusher.unpace(stream));
  }

  @Override
  public void stop(long stream) {
    post(() -> pusher.close(stream));
  }

  private void post(Runnable task) {
    if (channel.isOpen()) {
      channel
          .eventLoop()
          .execute(
              () -> {
                if (channel.isOpen()) {
                  task.run();
                }
              });
    }
  }
}
