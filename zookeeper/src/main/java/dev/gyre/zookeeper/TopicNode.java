package dev.gyre.zookeeper;

import dev.gyre.ring.Reshape;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * What a user asked for. It is stored under its id because a node's version starts again at 0 when
 * it is re-created: under its name, a write meant for a deleted topic could hit its successor.
 *
 * @param earlierCounts the partition counts that it has grown from, ascending
 * @param reshapes its splits and merges, in order. Each has made it grow by its children.
 * @param settings those that a user has set, as typed
 * @param everUnsynced whether it has ever acknowledged records without waiting for the disk
 */
public record TopicNode(
    UUID id,
    String name,
    int partitions,
    List<Integer> earlierCounts,
    List<Reshape> reshapes,
    int replicas,
    Map<String, String> settings,
    boolean everUnsynced,
    Stage stage)
    implements Node {
  /** A topic passes through these in order. */
  public enum Stage {
    IN_USE,
    /** A user has deleted it, and its name is free. */
    DELETED,
    /** The drop order is stored, so its nodes can go. */
    DROP_ORDERED
  }

  /** A topic that has never grown. */
  public TopicNode(
      UUID id,
      String name,
      int partitions,
      int replicas,
      Map<String, String> settings,
      boolean everUnsynced,
      Stage stage) {
    this(id, name, partitions, List.of(), List.of(), replicas, settings, everUnsynced, stage);
  }

  /** The partitions that are not children of others. */
  public int roots() {
    return partitions - reshapes.stream().mapToInt(Reshape::childCount).sum();
  }

  public TopicNode grownTo(int total) {
    return grownTo(total, reshapes);
  }

  public TopicNode grownBy(Reshape reshape) {
    return grownTo(
        partitions + reshape.childCount(),
        Stream.concat(reshapes.stream(), Stream.of(reshape)).toList());
  }

  private TopicNode grownTo(int total, List<Reshape> all) {
    List<Integer> earlier = Stream.concat(earlierCounts.stream(), Stream.of(partitions)).toList();
    return new TopicNode(id, name, total, earlier, all, replicas, settings, everUnsynced, stage);
  }

  public TopicNode with(Stage next) {
    return new TopicNode(
        id, name, partitions, earlierCounts, reshapes, replicas, settings, everUnsynced, next);
  }

  public TopicNode withReplicas(int count) {
    return new TopicNode(
        id, name, partitions, earlierCounts, reshapes, count, settings, everUnsynced, stage);
  }

  public TopicNode with(Map<String, String> next, boolean unsynced) {
    return new TopicNode(
        id,
        name,
        partitions,
        earlierCounts,
        reshapes,
        replicas,
        next,
        everUnsynced || unsynced,
        stage);
  }

  @Override
  public String path() {
    return CatalogNode.PATH + "/" + id;
  }
}
