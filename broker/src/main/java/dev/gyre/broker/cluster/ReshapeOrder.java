package dev.gyre.broker.cluster;

import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.protocol.message.ReshapeTopic;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Stores a split or a merge. From then on it only rolls forward: the controller places the children
 * and orders the parents sealed, and their leaders store where they end.
 */
public record ReshapeOrder(String name, UUID id, Reshape reshape, boolean automatic)
    implements Intent {
  public ReshapeOrder(String name, UUID id, Reshape reshape) {
    this(name, id, reshape, false);
  }

  @Override
  public List<Write> next(ClusterState state) {
    TopicRules.checkUserTopic(name);
    Stored<TopicNode> stored = Intents.existing(state, name);
    TopicNode topic = stored.node();
    Intents.requireSame(topic, id);
    if (topic.reshapes().contains(reshape)) {
      return List.of();
    }
    if (!TopicSettings.stored(topic.settings()).elastic()) {
      throw ReshapeTopic.notElastic(name);
    }
    TopicNode grown = topic.grownBy(reshape);
    try {
      Lineage.of(grown.roots(), grown.reshapes(), Map.of());
    } catch (IllegalArgumentException impossible) {
      throw ReshapeTopic.impossible(name, impossible);
    }
    TopicRules.checkHistory(
        state.catalog().node(), grown, automatic && reshape.parents().size() > 1);
    return Intents.growth(state, stored, grown);
  }

  @Override
  public boolean isCarriedOut(ClusterView view) {
    return view.topic(id)
        .map(topic -> reshape.parents().stream().allMatch(topic.lineage()::isSealed))
        .orElse(true);
  }

  @Override
  public boolean isRepeatable() {
    return true;
  }
}
