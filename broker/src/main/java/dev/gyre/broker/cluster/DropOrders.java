package dev.gyre.broker.cluster;

import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.DropNode;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.Write;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The drop orders that name one data directory, and their confirmations. */
final class DropOrders {
  private final Session session;
  private final DropNode.Copy copy;
  private final Set<UUID> confirmed = ConcurrentHashMap.newKeySet();

  DropOrders(Session session, Self self) {
    this.session = session;
    this.copy = new DropNode.Copy(self.id(), self.directoryId());
  }

  /** The topics to drop, without those whose confirmation is on its way. */
  Set<UUID> open(ClusterState state) {
    return ours(state)
        .map(order -> order.node().topic())
        .filter(topic -> !confirmed.contains(topic))
        .collect(Collectors.toUnmodifiableSet());
  }

  /** Any thread may call this. */
  void confirm(UUID topic) {
    confirmed.add(topic);
  }

  /** Stores some confirmations. Returns false if another broker changed an order first. */
  boolean store(ClusterState state) {
    confirmed.retainAll(ours(state).map(order -> order.node().topic()).collect(Collectors.toSet()));
    List<Write> writes =
        ours(state)
            .filter(order -> confirmed.contains(order.node().topic()))
            .limit(Session.MAX_WRITES)
            .map(this::strikeOff)
            .toList();
    return writes.isEmpty() || session.commit(writes);
  }

  private Write strikeOff(Stored<DropNode> order) {
    DropNode rest = order.node().without(copy);
    return rest.copies().isEmpty() ? order.delete() : order.replace(rest);
  }

  private Stream<Stored<DropNode>> ours(ClusterState state) {
    return state.drops().stream().filter(order -> order.node().copies().contains(copy));
  }
}
