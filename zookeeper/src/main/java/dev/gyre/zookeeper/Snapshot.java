package dev.gyre.zookeeper;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The cluster's nodes at one time, whatever their kinds, as a broker keeps them in its directory.
 * Immutable. Unlike a {@link ClusterState}, it may lack any node.
 *
 * <pre>
 * int32  the number of nodes, and for each
 *          string path, int32 version, int32 length, the node's bytes as in ZooKeeper
 * </pre>
 */
public final class Snapshot {
  public static final Snapshot EMPTY = of(List.of());

  private static final int MAX_NODE_BYTES = 1 << 20;

  private final Map<String, Stored<?>> others;
  private final Map<UUID, List<Stored<PartitionNode>>> partitions;

  Snapshot(Map<String, Stored<?>> others, Map<UUID, List<Stored<PartitionNode>>> partitions) {
    this.others = others;
    this.partitions = partitions;
  }

  public static Snapshot of(Collection<Stored<?>> nodes) {
    var table = new NodeTable();
    nodes.forEach(table::put);
    return table.snapshot();
  }

  /** The nodes of one kind. */
  public <T extends Node> Stream<T> all(Class<T> kind) {
    return (kind == PartitionNode.class ? stored() : others.values().stream())
        .map(Stored::node)
        .filter(kind::isInstance)
        .map(kind::cast);
  }

  /** The node of a kind that a cluster has one of. */
  public <T extends Node> Optional<T> only(Class<T> kind) {
    return all(kind).findAny();
  }

  /** The {@linkplain Node#isDeclared declared} nodes, by path. */
  public Map<String, Node> declared() {
    return all(Node.class)
        .filter(Node::isDeclared)
        .collect(Collectors.toMap(Node::path, node -> node));
  }

  public int partitionCount() {
    return partitions.values().stream().mapToInt(List::size).sum();
  }

  public Stamp stamp() {
    Stored<?> changes = others.get(ChangesNode.PATH);
    Stored<?> history = others.get(HistoryNode.PATH);
    return changes == null || history == null
        ? Stamp.NONE
        : new Stamp(((HistoryNode) history.node()).rebuilds(), changes.version());
  }

  /** How far this broker's directory is known to have come. */
  public Stamp keptBy(int broker) {
    Stored<?> kept = others.get(new KeptNode(broker, Stamp.NONE).path());
    return kept == null ? Stamp.NONE : ((KeptNode) kept.node()).stamp();
  }

  /** The write that makes {@link #keptBy} this snapshot's stamp. */
  public Write markKeptBy(int broker) {
    var next = new KeptNode(broker, stamp());
    Stored<?> kept = others.get(next.path());
    return kept == null ? next.create() : new Write(Write.Action.REPLACE, next, kept.version());
  }

  /**
   * Whether every declared change that the other one has went into this one, and no rebuild since
   * has overlooked a run of a broker.
   */
  public boolean includes(Snapshot other) {
    return !stamp().isBefore(other.stamp())
        && other.all(KeptNode.class).noneMatch(kept -> keptBy(kept.broker()).isBefore(kept.stamp()))
        && (stamp().rebuilds() == other.stamp().rebuilds()
            || other.all(BindingNode.class).noneMatch(this::hasOnlyEarlierRun));
  }

  /**
   * A rebuild from reports that are older than a run has chosen leaders without that run's records,
   * and in epochs so high that no log would object.
   */
  private boolean hasOnlyEarlierRun(BindingNode seen) {
    Stored<?> own = others.get(seen.path());
    return own != null && ((BindingNode) own.node()).run() < seen.run();
  }

  /** The brokers whose directories an unfinished rebuild was given, or none. */
  public List<Integer> rebuildingFrom() {
    return only(HistoryNode.class).map(HistoryNode::rebuildingFrom).orElse(List.of());
  }

  public void write(DataOutput out) throws IOException {
    out.writeInt(others.size() + partitionCount());
    for (Stored<?> stored : stored().toList()) {
      byte[] bytes = NodeFormat.encode(stored.node());
      out.writeUTF(stored.node().path());
      out.writeInt(stored.version());
      out.writeInt(bytes.length);
      out.write(bytes);
    }
  }

  public static Snapshot read(DataInput in) throws IOException {
    var table = new NodeTable();
    for (int i = in.readInt(); i > 0; i--) {
      String path = in.readUTF();
      int version = in.readInt();
      int length = in.readInt();
      Optional<Class<? extends Node>> kind = NodeFormat.kindAt(path);
      if (kind.isEmpty() || length < 0 || length > MAX_NODE_BYTES) {
        throw new IOException("It has a node that this Gyre does not know, at " + path);
      }
      byte[] bytes = new byte[length];
      in.readFully(bytes);
      try {
        table.put(new Stored<>(NodeFormat.decode(path, bytes, kind.get()), version));
      } catch (StoreException e) {
        throw new IOException(e.getMessage(), e);
      }
    }
    return table.snapshot();
  }

  Stream<Stored<?>> stored() {
    return Stream.concat(
        others.values().stream(), partitions.values().stream().flatMap(List::stream));
  }
}
