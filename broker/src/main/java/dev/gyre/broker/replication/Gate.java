package dev.gyre.broker.replication;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.ring.Lineage;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seal;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;

/**
 * Whether a leader takes new batches, as far as its partition's descent goes. A child's gate opens
 * once a parent is sealed, and a parent's closes for good when its {@link Seal} is ordered.
 */
final class Gate {
  private final Horizon written;
  private Role role;
  private boolean opened;

  Gate(Role role, Horizon written) {
    this.role = role;
    this.written = written;
    opened = written.offset() > 0;
  }

  void update(Role latest) {
    role = latest;
    opened = opened || hasInherited();
  }

  boolean isOpen() {
    return opened && role.node().seal() == null;
  }

  /**
   * Whether ZooKeeper says that the log ends where it does. After a loss it may name another end.
   */
  boolean isSealed() {
    Seal seal = role.node().seal();
    return seal != null && seal.end() == written.offset();
  }

  /** Whether the log's end has to be stored. */
  boolean isClosing() {
    return role.node().seal() != null && !isSealed();
  }

  /** Stores the end. Every replica that could be elected must have just this log. */
  Write seal() {
    PartitionNode node = role.node();
    PartitionNode sealed = node.with(new Seal(written.offset()));
    // Clients watch for new epochs and new seals, and would miss an end that has only changed.
    return role.stored()
        .replace(
            Seal.ORDERED.equals(node.seal())
                ? sealed
                : sealed.ledBy(role.standing().binding(node.leader()), node.inSync()));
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

  private boolean hasInherited() {
    TopicNode topic = role.standing().topicOf(role.node());
    int index = role.node().index();
    if (index < topic.roots()) {
      return true;
    }
    Lineage lineage = role.standing().state().lineageOf(topic);
    return index < lineage.size() && lineage.parents(index).stream().anyMatch(lineage::isSealed);
  }
}
