package dev.gyre.broker.cluster;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Raises a topic's number of partitions. The controller then places the new ones. */
final class AddPartitions implements Intent {
  private final String name;
  private final int total;

  // Fixed at first sight, so that a retry cannot change a successor of the same name.
  private @Nullable UUID id;

  AddPartitions(String name, int total) {
    TopicRules.checkUserTopic(name);
    TopicRules.checkCounts(total, 0);
    this.name = name;
    this.total = total;
  }

  @Override
  public List<Write> next(ClusterState state) {
    Stored<TopicNode> stored = Intents.existing(state, name);
    TopicNode topic = stored.node();
    if (id == null && total < topic.partitions()) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST,
          "%s has %d partitions, and cannot go down to %d. For fewer, create another topic."
              .formatted(name, topic.partitions(), total));
    }
    if (id != null) {
      Intents.requireSame(topic, id);
    }
    id = topic.id();
    if (total <= topic.partitions()) {
      return List.of();
    }
    if (TopicSettings.stored(topic.settings()).elastic()) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST,
          "%s is elastic, and grows by `gyre topic split`, which keeps every key in order."
              .formatted(name));
    }
    return Intents.growth(state, stored, topic.grownTo(total));
  }

  @Override
  public List<UUID> awaited(ClusterState state) {
    return List.of(requireNonNull(id));
  }

  @Override
  public boolean isRepeatable() {
    return true;
  }
}
