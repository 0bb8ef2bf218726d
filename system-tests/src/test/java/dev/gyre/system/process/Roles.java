package dev.gyre.system.process;

import static java.util.stream.Collectors.toMap;

import dev.gyre.ring.Lineage;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seat;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.StateMirror;
import dev.gyre.zookeeper.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Who leads, who is in sync and who is registered: from ZooKeeper, since a broker's view lags. */
public final class Roles implements AutoCloseable {
  /** The revision rises with every change, so it also shows one that was undone. */
  record Partition(
      int id, long revision, int leader, int epoch, List<Integer> replicas, List<Integer> inSync) {
    static Partition of(PartitionNode node) {
      return new Partition(
          node.index(),
          node.revision(),
          node.leader(),
          node.leaderEpoch(),
          node.replicas(),
          node.inSync().stream().map(Seat::broker).toList());
    }
  }

  private final Deployment cluster;
  private final String topic;
  private final Session session;
  private final StateMirror mirror;

  public Roles(Deployment cluster, String topic) {
    this.topic = topic;
    this.cluster = cluster;
    session = Session.open(cluster.zooKeeper(), Duration.ofSeconds(60));
    mirror = StateMirror.open(session, null);
  }

  List<Partition> partitions() {
    ClusterState state = state();
    return state.partitionsOf(state.topic(topic).orElseThrow().node()).stream()
        .map(stored -> Partition.of(stored.node()))
        .toList();
  }

  Lineage lineage() {
    ClusterState state = state();
    return state.lineageOf(state.topic(topic).orElseThrow().node());
  }

  /** The splits and merges that have been ordered. */
  int reshapeCount() {
    return state().topic(topic).orElseThrow().node().reshapes().size();
  }

  int controller() {
    return state().controller().node().broker();
  }

  /** By id, the session of each broker that is registered. */
  Map<Integer, Long> sessions() {
    return state().alive().entrySet().stream()
        .collect(toMap(Map.Entry::getKey, entry -> entry.getValue().session()));
  }

  /** Waits until all are registered and in sync, and each partition's first replica leads it. */
  public void awaitSettled() {
    await("every broker's registration", this::sessions, all -> all.size() == cluster.ids().size());
    awaitAll(
        "preferred leaders and whole in-sync sets",
        p -> p.leader() == p.replicas().get(0) && p.inSync().containsAll(p.replicas()));
  }

  /** Waits until the others lead every partition, and have dropped the broker from every set. */
  public void awaitReplaced(int broker) {
    awaitAll(
        "partitions that do without broker " + broker,
        p -> p.inSync().contains(p.leader()) && !p.inSync().contains(broker));
  }

  void awaitExpiry(int broker) {
    await("the expiry of broker " + broker, this::sessions, all -> !all.containsKey(broker));
  }

  void awaitAll(String what, Predicate<Partition> condition) {
    await(what, this::partitions, all -> all.stream().allMatch(condition));
  }

  @Override
  public void close() {
    session.close();
  }

  private ClusterState state() {
    return Patience.await("ZooKeeper")
        .ignoreExceptionsInstanceOf(StoreException.class)
        .until(mirror::refresh, state -> true);
  }

  private static <T> void await(String what, Supplier<T> value, Predicate<T> condition) {
    Patience.await(what).until(value::get, condition);
  }
}
