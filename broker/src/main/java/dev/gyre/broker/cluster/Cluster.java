package dev.gyre.broker.cluster;

import dev.gyre.broker.controller.Standing;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.Credentials;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.Snapshot;
import dev.gyre.zookeeper.StateMirror;
import dev.gyre.zookeeper.StoreException;
import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A broker's link to its cluster. Any thread may use it, and every failure is a {@link
 * GyreException}. Whoever connects must close it, also when joining fails.
 */
public final class Cluster implements AutoCloseable {
  private final UUID incarnation = UUID.randomUUID();
  private final Set<UUID> refusing = ConcurrentHashMap.newKeySet();
  private final Session session;
  private final StateMirror mirror;
  private final LatestView latest;
  private final AdminQueue queue;
  private final ClusterAdmin admin;

  // Written under this.
  private volatile @Nullable Membership membership;
  private boolean closed;

  private Cluster(Session session, StateMirror mirror) {
    this.session = session;
    this.mirror = mirror;
    this.latest =
        new LatestView(new ClusterView(new Standing(mirror.refresh(), Set.of()), Set.of()));
    FormatRules.require(latest.get().state());
    this.queue = new AdminQueue(session, mirror, latest);
    this.admin = new ClusterAdmin(queue, latest);
  }

  /**
   * Connects to ZooKeeper, and fails within about 10 s if nothing answers.
   *
   * @param knownClusterId the cluster that the broker's data belongs to. A ZooKeeper that holds
   *     another, or none, is refused and left as it was. With null, the broker adopts the cluster
   *     that is there, or creates one.
   */
  public static Cluster connect(
      String zookeeper, Credentials login, Duration sessionTimeout, @Nullable UUID knownClusterId) {
    Session session = null;
    try {
      session = Session.open(zookeeper, sessionTimeout, login);
      return new Cluster(session, StateMirror.open(session, knownClusterId));
    } catch (RuntimeException e) {
      if (session != null) {
        session.close();
      }
      throw Failures.of(e);
    }
  }

  /** Refuses a ZooKeeper that has forgotten anything declared in this earlier copy of its state. */
  public void requireIncludes(Snapshot earlier) {
    try {
      mirror.requireIncludes(earlier);
    } catch (StoreException e) {
      throw Failures.of(e);
    }
  }

  /** The cluster's nodes as they were last read. It does not block. */
  public Snapshot snapshot() {
    return mirror.snapshot();
  }

  /** Stores that the broker's directory has this snapshot. Returns false if it could not. */
  public boolean markKept(int broker, Snapshot kept) {
    try {
      // Never in a ZooKeeper that has gone back, where the mark would hide just that.
      mirror.refresh();
      return session.commit(List.of(kept.markKeptBy(broker)));
    } catch (StoreException reportedByTheViewLoop) {
      return false;
    }
  }

  /** Names this run of the broker. */
  public UUID incarnation() {
    return incarnation;
  }

  public UUID clusterId() {
    return view().state().clusterId();
  }

  /**
   * Registers the broker, and blocks for at most two minutes until it is on the ring and the
   * listener has seen a view in which it leads its partitions. Refuses an id that another broker is
   * using.
   *
   * @param listener called on one thread with ever newer views, skipping those that it was too slow
   *     for. If it throws, joining fails; after that, it is called again.
   * @param proposals asked for transactions after each {@link #wakeProposer}, and again until it
   *     has none
   */
  public void join(
      Self self,
      Consumer<ClusterView> listener,
      Supplier<CompletableFuture<List<List<Write>>>> proposals) {
    Membership joining;
    synchronized (this) {
      if (closed) {
        throw Failures.stopping();
      }
      if (membership != null) {
        throw new IllegalStateException("A broker joins once per connection.");
      }
      joining =
          new Membership(
              session,
              mirror,
              new Registrar(session, self, incarnation),
              latest,
              () -> Set.copyOf(refusing),
              listener,
              new Proposer(self.id(), session, proposals));
      membership = joining;
    }
    joining.join();
  }

  /**
   * The latest view for which the listener has returned. Before any, the one from when it
   * connected.
   */
  public ClusterView view() {
    return latest.get();
  }

  /** Says that a drop order has been carried out for good. It is stored in the background. */
  public void confirmDrop(UUID topicId) {
    ifJoined(joined -> joined.confirmDrop(topicId));
  }

  /** Tells the listener if this run loses its id, after which it can do nothing more. */
  public void whenSuperseded(Consumer<GyreException> listener) {
    ifJoined(joined -> joined.superseded().thenAccept(listener));
  }

  public void wakeProposer() {
    ifJoined(Membership::wakeProposer);
  }

  /** Says whether another broker's port refuses connections, which is grounds for replacing it. */
  public void setRefusing(UUID other, boolean refuses) {
    if (refuses ? refusing.add(other) : refusing.remove(other)) {
      ifJoined(Membership::wake);
    }
  }

  /** While the disk hangs, the broker asks to be left out of all that can do without it. */
  public void setDiskHung(boolean hung) {
    ifJoined(joined -> joined.setDiskHung(hung));
  }

  /**
   * Asks for the same for good, and waits until it is done, the time is up or ZooKeeper is out of
   * reach.
   */
  public void handOver(Duration patience) {
    ifJoined(joined -> joined.handOver(patience));
  }

  /** Whether ZooKeeper is in reach. */
  public boolean isConnected() {
    return session.isConnected();
  }

  public ClusterAdmin admin() {
    return admin;
  }

  private void ifJoined(Consumer<Membership> action) {
    Membership joined = membership;
    if (joined != null) {
      action.accept(joined);
    }
  }

  /** Leaves at once, handing control over, and waits for a running call of the listener to end. */
  @Override
  public void close() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
    }
    Membership leaving = membership;
    if (leaving != null) {
      leaving.stop();
    }
    queue.close();
    session.close();
    if (leaving != null) {
      try {
        leaving.awaitStop();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
