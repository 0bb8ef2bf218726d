package dev.gyre.broker.cluster;

import dev.gyre.broker.controller.ReconcileLoop;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.StoreException;

/** Gives the failures of the cluster's store their codes. */
final class Failures {
  private Failures() {}

  static GyreException of(Throwable failure) {
    return failure instanceof StoreException store
        ? new GyreException(
            store.isPassing() ? ErrorCode.UNAVAILABLE : ErrorCode.CLUSTER_MISMATCH,
            String.valueOf(store.getMessage()),
            store)
        : GyreException.from(failure);
  }

  static GyreException stopping() {
    return new GyreException(ErrorCode.UNAVAILABLE, "The broker is stopping.");
  }

  static void pauseBeforeRetry() {
    try {
      Thread.sleep(ReconcileLoop.RETRY.toMillis());
    } catch (InterruptedException e) {
      throw GyreException.interrupted("ZooKeeper", e);
    }
  }
}
