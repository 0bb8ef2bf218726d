package dev.gyre.broker.replication;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.ring.Lineage;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seal;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;

/**
 * Whether a leader takes new batches, as far as its partition's descent goes. A child's gate opens
 * once a parent is sealed, and a parent's closes for good when its {@link Seal} is ordered.
 */
final class Gate {
  private final Horizon written;
  private Stored<PartitionNode> stored;
  private boolean opened;

  Gate(Role role, Horizon written) {
    this.written = written;
    stored = role.stored();
    opened = written.offset() > 0;
  }

  void update(Role role) {
    stored = role.stored();
    opened = opened || hasInherited(role);
  }

  boolean isOpen() {
    return opened && stored.node().seal() == null;
  }

  /**
   * Whether ZooKeeper says that the log ends where it does. After a loss it may name another end.
   */
  boolean isSealed() {
    Seal seal = stored.node().seal();
    return seal != null && seal.end() == written.offset();
  }

  /** Whether the log's end has to be stored. */
  boolean isClosing() {
    return stored.node().seal() != null && !isSealed();
  }

  /** Stores the end. Every replica that could be elected must have just this log. */
  Write seal() {
    return stored.replace(stored.node().with(new Seal(written.offset())));
  }

  /**
   * The answer to a batch that is not in the log. Until the end is stored, a later leader may have
   * it.
   */
  GyreException refusal() {
    return isSealed()
        ? new GyreException(ErrorCode.SEALED, "It is sealed, and continues in its children.")
        : new GyreException(ErrorCode.UNAVAILABLE, "It waits for a split or a merge to end.");
  }

  private static boolean hasInherited(Role role) {
    TopicNode topic = role.standing().topicOf(role.node());
    int index = role.node().index();
    if (index < topic.roots()) {
      return true;
    }
    Lineage lineage = role.standing().state().lineageOf(topic);
    return index < lineage.size() && lineage.parents(index).stream().anyMatch(lineage::isSealed);
  }
}
