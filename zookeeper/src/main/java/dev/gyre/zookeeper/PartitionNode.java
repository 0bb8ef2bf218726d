package dev.gyre.zookeeper;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Who holds a partition and who leads it.
 *
 * @param leaderIncarnation the one run of the leader that may lead in this epoch; null without one
 * @param leaderEpoch rises with every change of leader or of its incarnation
 */
public record PartitionNode(
    UUID topic,
    int index,
    List<Integer> replicas,
    int leader,
    @Nullable UUID leaderIncarnation,
    int leaderEpoch,
    List<Integer> inSync,
    int minInSync)
    implements Node {
  public static final int NO_LEADER = -1;

  /** The next epoch, under this leader. */
  public PartitionNode ledBy(RegistrationNode broker) {
    return nextEpoch(broker.member().id(), broker.incarnation());
  }

  /** The next epoch, without a leader. */
  public PartitionNode leaderless() {
    return nextEpoch(NO_LEADER, null);
  }

  private PartitionNode nextEpoch(int next, @Nullable UUID incarnation) {
    return new PartitionNode(
        topic, index, replicas, next, incarnation, leaderEpoch + 1, inSync, minInSync);
  }

  @Override
  public String path() {
    return CatalogNode.PATH + "/" + topic + "/" + index;
  }
}
