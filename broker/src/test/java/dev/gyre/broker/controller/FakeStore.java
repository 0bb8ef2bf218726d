package dev.gyre.broker.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.ring.Member;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.CatalogNode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.ControllerNode;
import dev.gyre.zookeeper.IdentityNode;
import dev.gyre.zookeeper.Node;
import dev.gyre.zookeeper.NodeTable;
import dev.gyre.zookeeper.RegistrationNode;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.SettingsNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Nodes in memory, with ZooKeeper's rules for transactions. */
final class FakeStore {
  private Map<String, Stored<?>> nodes = new HashMap<>();
  private long generation;
  long session = 1;

  FakeStore() {
    put(new IdentityNode(UUID.randomUUID()));
    put(new RingNode(0, 16, List.of()));
    put(new SettingsNode(Map.of()));
    put(new ControllerNode(0, -1, null));
    put(new CatalogNode(0, 0));
  }

  ClusterState state() {
    NodeTable table = new NodeTable();
    nodes.values().forEach(table::put);
    return table.state(generation, session);
  }

  /** Registers a new incarnation, and leaves any older registration to expire. */
  RegistrationNode start(int broker, double weight) {
    var registration =
        new RegistrationNode(
            new Member(broker, "", weight),
            new UUID(0, broker),
            UUID.randomUUID(),
            generation,
            "host",
            1);
    var binding =
        BindingNode.first(broker, registration.directory(), registration.incarnation(), "host", 1);
    Stored<?> last = nodes.get(binding.path());
    put(last == null ? binding : binding.after((BindingNode) last.node(), null));
    put(registration);
    return registration;
  }

  TopicNode createTopic(String name, int partitions) {
    var topic =
        new TopicNode(
            UUID.randomUUID(), name, partitions, 1, Map.of(), false, TopicNode.Stage.IN_USE);
    put(topic);
    return topic;
  }

  void put(Node node) {
    Stored<?> old = nodes.get(node.path());
    nodes.put(node.path(), new Stored<>(node, old == null ? 0 : old.version() + 1));
    generation++;
  }

  void remove(Node node) {
    nodes.remove(node.path());
    generation++;
  }

  boolean commit(List<Write> writes) {
    assertThat(writes).hasSizeLessThanOrEqualTo(Session.MAX_WRITES);
    Map<String, Stored<?>> before = new HashMap<>(nodes);
    for (Write write : writes) {
      Stored<?> old = nodes.get(write.node().path());
      if (write.action() == Write.Action.CREATE
          ? old != null
          : old == null || old.version() != write.version()) {
        nodes = before;
        return false;
      }
      if (write.action() == Write.Action.DELETE) {
        remove(write.node());
      } else if (write.action() != Write.Action.CHECK) {
        put(write.node());
      }
    }
    return true;
  }
}
