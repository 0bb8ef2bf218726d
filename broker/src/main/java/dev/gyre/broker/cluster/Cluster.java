package dev.gyre.broker.cluster;

import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.StateMirror;
import java.time.Duration;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A broker's link to its cluster. Any thread may use it, and every failure is a {@link
 * GyreException}. Whoever connects must close it, also when joining fails.
 */
public final class Cluster implements AutoCloseable {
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
    this.latest = new LatestView(new ClusterView(mirror.refresh()));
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
      String zookeeper, Duration sessionTimeout, @Nullable UUID knownClusterId) {
    Session session = null;
    try {
      session = Session.open(zookeeper, sessionTimeout);
      return new Cluster(session, StateMirror.open(session, knownClusterId));
    } catch (RuntimeException e) {
      if (session != null) {
        session.close();
      }
      throw Failures.of(e);
    }
  }

  public UUID clusterId() {
    return view().state().clusterId();
  }

  /**
   * Registers the broker, and blocks for at most two minutes until it is on the ring and the
   * listener has seen a view in which it leads its partitions. Refuses an id that another broker is
   * using, or whose partitions are in another directory.
   *
   * @param listener called on one thread with ever newer views, skipping those that it was too slow
   *     for. It may block briefly. If it throws, joining fails; after that, it is called again.
   */
  public void join(Self self, Consumer<ClusterView> listener) {
    Membership joining;
    synchronized (this) {
      if (closed) {
        throw Failures.stopping();
      }
      if (membership != null) {
        throw new IllegalStateException("A broker joins once per connection.");
      }
      joining = new Membership(session, mirror, self, latest, listener);
      membership = joining;
    }
    joining.join();
  }

  /** The latest view for which the listener has returned. Before any, one that leads nothing. */
  public ClusterView view() {
    return latest.get();
  }

  /** Says that a drop order has been carried out for good. It is stored in the background. */
  public void confirmDrop(UUID topicId) {
    Objects.requireNonNull(membership, "Only a broker that has joined gets drop orders.")
        .confirmDrop(topicId);
  }

  public ClusterAdmin admin() {
    return admin;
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
