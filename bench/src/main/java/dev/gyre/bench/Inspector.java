package dev.gyre.bench;

/** Asks a cluster about its state, through the system's admin client. */
interface Inspector extends AutoCloseable {
  static Inspector of(Side side, Cluster cluster) {
    return side == Side.GYRE
        ? new GyreInspector(cluster.addresses)
        : new KafkaInspector(cluster.addresses);
  }

  /** The id of the broker that is the controller. */
  int controller();

  /**
   * Whether there is a controller, and every partition is led by its first replica with all
   * replicas in sync. A system that has to be asked to move leaders back is asked.
   */
  boolean isWhole();

  @Override
  void close();
}
