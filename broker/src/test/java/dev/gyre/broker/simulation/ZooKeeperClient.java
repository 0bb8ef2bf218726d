package dev.gyre.broker.simulation;

import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.Write;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** One process's way to ZooKeeper: stands in for its {@code Session} and {@code StateMirror}. */
final class ZooKeeperClient {
  private final World world;
  private final FakeZooKeeper zooKeeper;
  private final Life life;
  private final int host;
  private final long timeout;
  private final Runnable hint;
  private final ArrayDeque<Read> reads = new ArrayDeque<>();
  private Lease lease;
  private boolean disconnected = true;
  private boolean newsOnItsWay;
  private long lastContact;
  private Snapshot mirrored;
  private ClusterState state;
  private long stateSince;

  /** While it is set, writes get no answer and are kept here, for a story to land them. */
  List<BooleanSupplier> delayedWrites;

  private record Read(Consumer<ClusterState> onState, Runnable onFailure) {}

  /** The server's side of a session, which outlives the process. */
  private final class Lease {
    final long session = zooKeeper.openSession();
    long heard = world.clock.now();

    void watch() {
      if (world.zooKeeperOutages > 0) {
        // An ensemble that comes back gives every session its whole timeout again.
        heard = world.clock.now();
      }
      long left = heard + timeout - world.clock.now();
      if (left > 0) {
        world.clock.after(Math.min(left, timeout / 2), this::watch);
      } else {
        zooKeeper.endSession(session);
      }
    }
  }

  /** The hint runs when a refresh may find something new. */
  ZooKeeperClient(World world, Life life, int host, Runnable hint) {
    this.world = world;
    this.life = life;
    this.host = host;
    this.hint = hint;
    zooKeeper = world.zooKeeper;
    timeout = Clock.micros(world.setup.sessionTimeout());
    life.after(0, this::ping);
  }

  boolean isConnected() {
    return !disconnected && isInReach() && zooKeeper.isOpen(lease.session);
  }

  /** When the read began that found the latest state. */
  long stateSince() {
    return stateSince;
  }

  /** Ends the session on the server, as its expiry does. */
  void expire() {
    if (lease != null) {
      zooKeeper.endSession(lease.session);
      onChange();
    }
  }

  void onChange() {
    if (!newsOnItsWay) {
      newsOnItsWay = true;
      life.after(
          world.zooKeeperLatency.next(),
          () -> {
            newsOnItsWay = false;
            keepInTouch();
            hint.run();
          });
    }
  }

  /** Reads take turns, and each has at least every write that was committed before it began. */
  void refresh(Consumer<ClusterState> onState, Runnable onFailure) {
    reads.add(new Read(onState, onFailure));
    if (reads.size() == 1) {
      beginRead();
    }
  }

  /** A write that fails may be lost, or may land at any time while its session lasts. */
  void commit(List<Write> writes, Consumer<Boolean> onVerdict, Runnable onFailure) {
    if (!isConnected()) {
      life.after(0, onFailure);
      return;
    }
    long session = lease.session;
    if (delayedWrites != null) {
      delayedWrites.add(() -> land(session, writes, true));
      life.after(world.zooKeeperLatency.next(), onFailure);
    } else if (world.dice.chance(world.lostWriteChance)) {
      life.after(world.zooKeeperLatency.next(), onFailure);
      if (world.dice.chance(0.8)) {
        world.clock.after(
            world.dice.spread(Clock.MILLI, 2 * timeout), () -> land(session, writes, true));
      }
    } else {
      world.clock.after(
          world.zooKeeperLatency.next(),
          () -> {
            boolean committed = land(session, writes, life.isOver());
            life.after(
                world.zooKeeperLatency.next(),
                () -> {
                  if (isConnected() && lease.session == session && world.zooKeeperOutages == 0) {
                    onVerdict.accept(committed);
                  } else {
                    onFailure.run();
                  }
                });
          });
    }
  }

  private boolean land(long session, List<Write> writes, boolean late) {
    world.clock.note(() -> "ZooKeeper gets a%s write from %d".formatted(late ? " late" : "", host));
    boolean committed =
        world.zooKeeperOutages == 0
            && zooKeeper.isOpen(session)
            && zooKeeper.commit(session, writes);
    if (committed && late) {
      world.count(Sight.LATE_LANDING);
    }
    return committed;
  }

  private void beginRead() {
    Snapshot first = isConnected() ? zooKeeper.snapshot() : null;
    Lease reading = lease;
    long since = world.clock.now();
    life.after(
        world.zooKeeperLatency.next(), () -> endRead(reading == lease ? first : null, since));
  }

  private void endRead(Snapshot first, long since) {
    boolean failed = first == null || !isConnected();
    if (!failed) {
      Snapshot found = first;
      if (first != zooKeeper.snapshot() && world.dice.chance(0.5)) {
        found = first.mixedWith(zooKeeper.snapshot(), world.dice);
        world.count(Sight.MIXED_VIEW);
      }
      if (found != mirrored || state.session() != lease.session) {
        mirrored = found;
        stateSince = since;
        state = found.state(state == null ? 1 : state.generation() + 1, lease.session);
      }
    }
    Read read = reads.remove();
    if (!reads.isEmpty()) {
      beginRead();
    }
    if (failed) {
      read.onFailure.run();
    } else {
      read.onState.accept(state);
    }
  }

  private void ping() {
    keepInTouch();
    life.after(disconnected ? timeout / 10 : timeout / 3, this::ping);
  }

  private void keepInTouch() {
    if (!isInReach()) {
      disconnected = true;
      return;
    }
    long now = world.clock.now();
    // A client that has been cut off for the timeout gives up a session that may still be there.
    boolean lost =
        lease == null
            || !zooKeeper.isOpen(lease.session)
            || (disconnected && now - lastContact > timeout);
    if (lost) {
      lease = new Lease();
      lease.watch();
    }
    lease.heard = now;
    lastContact = now;
    if (lost || disconnected) {
      disconnected = false;
      hint.run();
    }
  }

  private boolean isInReach() {
    return world.zooKeeperOutages == 0 && world.wires.joins(host, Wires.ZOOKEEPER);
  }
}
