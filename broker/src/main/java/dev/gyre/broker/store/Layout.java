package dev.gyre.broker.store;

import java.nio.file.Path;

/**
 * Where things are in a broker's directory.
 *
 * <pre>
 * lock
 * identity                            written last, when the directory is first used
 * checkpoint                          all that is known up to a journal position
 * stopped                             the incarnation that last stopped cleanly
 * cluster                             a copy of the state in ZooKeeper
 * journal/N.journal
 * partitions/TOPIC-N.COPY/OFFSET.ID/  a segment: one Chronicle queue, and its index
 * </pre>
 */
record Layout(Path root) {
  Path lock() {
    return root.resolve("lock");
  }

  Path identity() {
    return root.resolve("identity");
  }

  Path checkpoint() {
    return root.resolve("checkpoint");
  }

  Path stopped() {
    return root.resolve("stopped");
  }

  Path cluster() {
    return root.resolve("cluster");
  }

  Path journal() {
    return root.resolve("journal");
  }

  Path partitions() {
    return root.resolve("partitions");
  }

  /** Exists for a moment after each start. */
  Path scratch() {
    return root.resolve("chronicle-warm-up");
  }
}
