package dev.gyre.broker.simulation;

import dev.gyre.broker.replication.Uplink;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.zookeeper.BindingNode;
import java.util.List;
import java.util.UUID;

/**
 * Stands in for a {@code Peer}: stays connected to one run of another broker, and notes refusal.
 */
final class FakePeer implements FakeNetwork.Caller {
  private static final long FIRST_BACKOFF = 10 * Clock.MILLI;
  private static final long LONGEST_BACKOFF = 250 * Clock.MILLI;

  final UUID incarnation;
  private final World world;
  private final FakeBroker self;
  private final int other;
  private long backoff = FIRST_BACKOFF;
  private Runnable hangUp = () -> {};
  private Uplink open;
  private boolean dialling;
  private boolean registered;
  private boolean refusing;
  private boolean closed;

  FakePeer(World world, FakeBroker self, BindingNode binding) {
    this.world = world;
    this.self = self;
    other = binding.broker();
    incarnation = binding.incarnation();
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
    hangUp.run();
  }

  @Override
  public void onOpened(Uplink link) {
    self.life.run(
        () -> {
          if (!closed) {
            open = link;
            backoff = FIRST_BACKOFF;
            setRefusing(false);
            self.appender.run(() -> self.replicator.onOpened(link));
          }
        });
  }

  @Override
  public void onMessage(Uplink from, FromLeader message) {
    self.life.run(() -> self.appender.run(() -> self.replicator.onMessage(from, message)));
  }

  @Override
  public void onBatches(long stream, List<RecordBatch> batches) {
    self.life.run(() -> self.appender.runBulky(() -> self.replicator.onBatches(stream, batches)));
  }

  @Override
  public void onClosed(boolean refused) {
    self.life.run(
        () -> {
          Uplink lost = open;
          open = null;
          if (lost != null) {
            self.appender.run(() -> self.replicator.onClosed(lost));
          }
          if (!closed) {
            setRefusing(refusing || refused);
            self.life.after(backoff / 2 + world.dice.upTo(backoff / 2), this::dial);
            backoff = Math.min(LONGEST_BACKOFF, 2 * backoff);
          }
        });
  }

  private void dial() {
    dialling = !closed && (registered || !refusing);
    if (dialling) {
      hangUp = world.network.dial(self.id, other, this);
    }
  }

  private void setRefusing(boolean now) {
    refusing = now;
    world.machine(other).wasSuspected |= now;
    self.membership.setRefusing(incarnation, now);
  }
}
