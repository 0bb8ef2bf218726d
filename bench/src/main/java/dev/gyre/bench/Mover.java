package dev.gyre.bench;

import java.util.List;
import java.util.Map;

/** Moves partitions, through a system's admin client. */
interface Mover extends AutoCloseable {
  static Mover of(Side side, Cluster cluster) {
    return side == Side.GYRE ? new GyreMover(cluster.addresses) : new KafkaMover(cluster);
  }

  /** Creates the cluster's only topic. */
  void create(Layout layout);

  /** Does what has to come before the order, and is not timed. */
  void prepare(Layout from, Layout to, boolean throttled, Map<String, String> settings);

  /** Returns once the order is stored. */
  void order(Layout to);

  /** Whether every new replica is in sync, and no old one is a replica any more. */
  boolean hasMoved();

  /** Whether the system has also done the deleting that it reports on. */
  boolean isDone();

  /** By partition, the replicas that the system says it has. */
  Map<Integer, List<Integer>> replicas(String topic);

  @Override
  void close();
}
