package dev.gyre.broker.controller;

import static java.util.Objects.requireNonNull;

import dev.gyre.ring.Load;
import dev.gyre.ring.Reshape;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Pins;
import dev.gyre.zookeeper.TopicNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;

/** Says what each partition is placed by. */
public final class Footing {
  private final Map<Key, Load> loads = new HashMap<>();
  private final Set<Key> parents = new HashSet<>();

  /** The ways to place a partition. */
  public enum Kind {
    /** Every broker gets its share of their number. */
    COUNTED,
    /** Every broker gets its share of their traffic. */
    PINNED,
    /** It takes no more records, or soon will not, so it stays where it is while it can. */
    SEALED
  }

  private record Key(UUID topic, int partition) {
    Key(PartitionNode node) {
      this(node.topic(), node.index());
    }
  }

  public Footing(ClusterState state, Pins pins) {
    pins.partitions().forEach(pin -> loads.put(new Key(pin.topic(), pin.partition()), pin.load()));
    state.topicsAt(TopicNode.Stage.IN_USE).forEach(topic -> bequeath(topic.node()));
  }

  public Kind of(PartitionNode partition) {
    var key = new Key(partition);
    if (parents.contains(key)) {
      return Kind.SEALED;
    }
    return loads.containsKey(key) ? Kind.PINNED : Kind.COUNTED;
  }

  /** That of a pinned partition. */
  public Load load(PartitionNode partition) {
    return requireNonNull(loads.get(new Key(partition)));
  }

  /** Children share their parents' pins evenly, since a cut falls at the median of the traffic. */
  private void bequeath(TopicNode topic) {
    int child = topic.roots();
    for (Reshape reshape : topic.reshapes()) {
      List<Key> keys = reshape.parents().stream().map(index -> new Key(topic.id(), index)).toList();
      parents.addAll(keys);
      List<Load> left = keys.stream().map(loads::remove).filter(Objects::nonNull).toList();
      int heirs = reshape.childCount();
      var part =
          new Load(
              left.stream().mapToLong(Load::bytesPerSecond).sum() / heirs,
              left.stream().mapToLong(Load::logBytes).sum() / heirs);
      for (int heir = 0; heir < heirs && !left.isEmpty(); heir++) {
        loads.put(new Key(topic.id(), child + heir), part);
      }
      child += heirs;
    }
  }
}
