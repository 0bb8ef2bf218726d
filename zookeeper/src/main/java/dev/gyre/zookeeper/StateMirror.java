package dev.gyre.zookeeper;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.jspecify.annotations.Nullable;

/**
 * A copy of the cluster's nodes, brought up to date on demand by any thread. One recursive watch
 * says which nodes to read again. A watch misses whatever happens while the connection is down, so
 * after every disconnect, and on a timer besides, everything is read again.
 */
public final class StateMirror {
  private static final Duration FULL_READ_INTERVAL = Duration.ofMinutes(10);
  private static final int MAX_CHANGED_PATHS = 100_000;

  private final Session session;
  private final UUID clusterId;
  private final Watcher watcher = this::onEvent;
  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

  // Written by ZooKeeper's event thread.
  private final Set<String> changed = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean missedChanges = new AtomicBoolean();

  private volatile Snapshot snapshot = Snapshot.EMPTY;

  // Guarded by this.
  private NodeTable nodes = new NodeTable();
  private @Nullable ClusterState state;
  private long fullReadNanos;

  private StateMirror(Session session, UUID clusterId) {
    this.session = session;
    this.clusterId = clusterId;
  }

  /**
   * Mirrors the cluster that ZooKeeper holds.
   *
   * @param known the id that the cluster must have; with null, any will do, and one is created
   *     where there is none
   */
  public static StateMirror open(Session session, @Nullable UUID known) {
    StateMirror mirror = new StateMirror(session, Founding.findOrCreate(session, known));
    if (session.hasPassword()) {
      Protection.extendToAll(NodeReader.on(session));
    }
    session.curator().getConnectionStateListenable().addListener((client, state) -> mirror.hint());
    return mirror;
  }

  /** Calls the listener when a refresh may find something new. It must not block. */
  public void onChange(Runnable listener) {
    listeners.add(listener);
  }

  /**
   * The state, with at least every write that was committed before this call.
   *
   * @throws StoreException if ZooKeeper cannot be reached, no longer holds this cluster, or has
   *     gone back to an earlier state of it
   */
  public synchronized ClusterState refresh() {
    boolean done = false;
    try {
      ClusterState fresh = read(NodeReader.on(session));
      state = fresh;
      done = true;
      return fresh;
    } finally {
      if (!done) {
        missedChanges.set(true);
      }
    }
  }

  /** The nodes behind the last state that a refresh has returned. It does not block. */
  public Snapshot snapshot() {
    return snapshot;
  }

  /**
   * Throws {@link StoreException} unless ZooKeeper had all of an earlier snapshot at the last
   * refresh.
   */
  public void requireIncludes(Snapshot earlier) {
    requireIncludes(snapshot, earlier);
  }

  private void requireIncludes(Snapshot now, Snapshot earlier) {
    if (!now.rebuildingFrom().isEmpty()) {
      throw StoreException.unusable(
          "The cluster's state in ZooKeeper at %s is half rebuilt. Let `gyre recover --zookeeper` finish, or run it again."
              .formatted(session.address()),
          null);
    }
    if (!now.includes(earlier)) {
      throw StoreException.unusable(
          ("ZooKeeper at %s lacks changes that this broker has seen, as after a restore from a"
                  + " backup. Its settings and rights may be out of date, so it is not used. Stop every"
                  + " broker, and bring it up to date with `gyre recover --zookeeper`.")
              .formatted(session.address()),
          null);
    }
  }

  private ClusterState read(NodeReader reader) {
    reader.sync();
    long sessionId = reader.handle().getSessionId();
    ClusterState last = state;
    boolean missed = missedChanges.getAndSet(false);
    List<String> paths = new ArrayList<>(changed);
    paths.forEach(changed::remove);
    if (missed
        || last == null
        || last.session() != sessionId
        || paths.contains(IdentityNode.PATH)
        || System.nanoTime() - fullReadNanos > FULL_READ_INTERVAL.toNanos()) {
      readAll(reader);
    } else if (paths.isEmpty()) {
      return last;
    } else {
      Map<String, Stored<?>> found = reader.read(paths);
      paths.forEach(nodes::remove);
      found.values().forEach(nodes::put);
    }
    Snapshot next = nodes.snapshot();
    requireIncludes(next, snapshot);
    ClusterState fresh = nodes.state(last == null ? 1 : last.generation() + 1, sessionId);
    snapshot = next;
    return fresh;
  }

  private void readAll(NodeReader reader) {
    session.call(
        () -> {
          reader.handle().addWatch(session.root(), watcher, AddWatchMode.PERSISTENT_RECURSIVE);
          return watcher;
        });
    Founding.verify(session, reader, clusterId);
    nodes = new NodeTable();
    reader.readAll().values().forEach(nodes::put);
    fullReadNanos = System.nanoTime();
    // The timer has no event of its own, and others may be waiting for this generation.
    hint();
  }

  private void onEvent(WatchedEvent event) {
    if (event.getType() == Watcher.Event.EventType.None || changed.size() >= MAX_CHANGED_PATHS) {
      missedChanges.set(true);
    } else {
      String path = event.getPath().substring(session.root().length());
      if (NodeFormat.kindAt(path).isEmpty()) {
        return;
      }
      changed.add(path);
    }
    hint();
  }

  private void hint() {
    listeners.forEach(Runnable::run);
  }
}
