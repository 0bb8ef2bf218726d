package dev.gyre.zookeeper;

import java.util.List;
import java.util.UUID;

/**
 * The order to delete a topic's data. Each broker takes its own copy off the list once the data is
 * gone, and the last one deletes the node.
 */
public record DropNode(UUID topic, List<Copy> copies) implements Node {
  static final String PARENT = "/drops";

  /** The topic's data in one directory. */
  public record Copy(int broker, UUID directory) {}

  public DropNode without(Copy dropped) {
    return new DropNode(topic, copies.stream().filter(copy -> !copy.equals(dropped)).toList());
  }

  @Override
  public String path() {
    return PARENT + "/" + topic;
  }
}
