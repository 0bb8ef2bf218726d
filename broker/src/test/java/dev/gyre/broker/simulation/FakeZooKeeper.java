package dev.gyre.broker.simulation;

import dev.gyre.ring.Member;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.CatalogNode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.ControllerNode;
import dev.gyre.zookeeper.IdentityNode;
import dev.gyre.zookeeper.Node;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.RebalanceNode;
import dev.gyre.zookeeper.RegistrationNode;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.SettingsNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A cluster's nodes in memory, with ZooKeeper's rules for sessions and transactions. */
public final class FakeZooKeeper {
  /** By open session, the paths of its ephemeral nodes. */
  private final Map<Long, List<String>> sessions = new HashMap<>();

  private final List<Runnable> listeners = new ArrayList<>();
  private Snapshot latest = new Snapshot(Map.of());
  private long generation;
  private long lastSession;

  /** Holds a cluster that has just been founded. */
  public FakeZooKeeper(UUID cluster) {
    put(new IdentityNode(cluster));
    put(RingNode.empty(16));
    put(RebalanceNode.FIRST);
    put(new SettingsNode(Map.of()));
    put(new ControllerNode(0, -1, null));
    put(new CatalogNode(0, 0));
  }

  public long openSession() {
    sessions.put(++lastSession, new ArrayList<>());
    return lastSession;
  }

  public boolean isOpen(long session) {
    return sessions.containsKey(session);
  }

  /** Ends a session, whether it expires or is closed, and with it its registrations. */
  public void endSession(long session) {
    List<String> ephemeral = sessions.remove(session);
    if (ephemeral != null && !ephemeral.isEmpty()) {
      var nodes = new HashMap<>(latest.nodes);
      ephemeral.forEach(nodes::remove);
      publish(nodes);
    }
  }

  /** Makes all of the writes, or none. The session has to be open. */
  public boolean commit(long session, List<Write> writes) {
    if (!isOpen(session)) {
      throw new IllegalStateException("Session " + session + " has ended");
    }
    if (writes.size() > Session.MAX_WRITES) {
      throw new IllegalArgumentException(writes.size() + " writes are too many");
    }
    var nodes = new HashMap<>(latest.nodes);
    for (Write write : writes) {
      if (!apply(write, nodes)) {
        return false;
      }
    }
    for (Write write : writes) {
      if (write.action() == Write.Action.CREATE && write.node() instanceof RegistrationNode) {
        sessions.get(session).add(write.node().path());
      }
    }
    if (writes.stream().anyMatch(write -> write.action() != Write.Action.CHECK)) {
      publish(nodes);
    }
    return true;
  }

  /** What the session would read now. */
  public ClusterState state(long session) {
    return latest.state(generation, session);
  }

  /** Stores a node whatever is there, which no broker can do. */
  public void put(Node node) {
    var nodes = new HashMap<>(latest.nodes);
    Stored<?> old = nodes.get(node.path());
    nodes.put(node.path(), new Stored<>(node, old == null ? 0 : old.version() + 1));
    publish(nodes);
  }

  /** Removes a node whatever depends on it, which no broker can do. */
  public void remove(Node node) {
    var nodes = new HashMap<>(latest.nodes);
    nodes.remove(node.path());
    publish(nodes);
  }

  public void onChange(Runnable listener) {
    listeners.add(listener);
  }

  /** Goes back to a backup, whose registrations have expired. */
  void restore(Snapshot backup) {
    var nodes = new HashMap<>(backup.nodes);
    nodes.values().removeIf(stored -> stored.node() instanceof RegistrationNode);
    publish(nodes);
  }

  /** Rises with every change. */
  long generation() {
    return generation;
  }

  Snapshot snapshot() {
    return latest;
  }

  private static boolean apply(Write write, Map<String, Stored<?>> nodes) {
    String path = write.node().path();
    Stored<?> old = nodes.get(path);
    if (write.action() == Write.Action.CREATE) {
      nodes.put(path, new Stored<>(write.node(), 0));
      return old == null
          && (!(write.node() instanceof PartitionNode)
              || nodes.containsKey(path.substring(0, path.lastIndexOf('/'))));
    }
    if (old == null || old.version() != write.version()) {
      return false;
    }
    if (write.action() == Write.Action.DELETE) {
      nodes.remove(path);
      return !(write.node() instanceof TopicNode)
          || nodes.keySet().stream().noneMatch(other -> other.startsWith(path + "/"));
    }
    if (write.action() == Write.Action.REPLACE) {
      nodes.put(path, new Stored<>(write.node(), old.version() + 1));
    }
    return true;
  }

  private void publish(Map<String, Stored<?>> nodes) {
    latest = new Snapshot(nodes);
    generation++;
    listeners.forEach(Runnable::run);
  }

  /** Binds and registers a broker's first run, in a session of its own. */
  public RegistrationNode register(BindingNode run) {
    var registration =
        new RegistrationNode(
            new Member(run.broker(), "", 1),
            run.directory(),
            run.incarnation(),
            openSession(),
            run.peerHost(),
            run.peerPort(),
            null);
    put(run);
    put(registration);
    return registration;
  }
}
