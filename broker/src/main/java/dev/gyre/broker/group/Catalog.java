package dev.gyre.broker.group;

import dev.gyre.protocol.Groups;
import dev.gyre.ring.Lineage;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The topics that groups can read. It may be out of date. */
public record Catalog(Map<String, Topic> byName, Map<UUID, Topic> byId) {
  /** A topic, and its partitions. */
  public record Topic(String name, UUID id, Lineage lineage) {
    public int partitions() {
      return lineage.size();
    }
  }

  public static Catalog of(ClusterState state) {
    return of(
        state
            .topicsAt(TopicNode.Stage.IN_USE)
            .map(Stored::node)
            .filter(node -> !node.name().equals(Groups.TOPIC))
            .map(node -> new Topic(node.name(), node.id(), state.lineageOf(node)))
            .filter(topic -> topic.partitions() > 0)
            .toList());
  }

  public static Catalog of(List<Topic> topics) {
    var byName = new HashMap<String, Topic>();
    var byId = new HashMap<UUID, Topic>();
    for (Topic topic : topics) {
      byName.put(topic.name, topic);
      byId.put(topic.id, topic);
    }
    return new Catalog(byName, byId);
  }
}
