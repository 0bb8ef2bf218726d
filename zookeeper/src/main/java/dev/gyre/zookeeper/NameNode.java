package dev.gyre.zookeeper;

import java.util.UUID;

/** Reserves a name for a topic in use. It is never changed, and the mirror does not read it. */
public record NameNode(String name, UUID topic) implements Node {
  static final String PARENT = "/names";

  public static NameNode of(TopicNode topic) {
    return new NameNode(topic.name(), topic.id());
  }

  /** Frees the name. It belongs in the transaction that marks the topic as deleted. */
  public Write release() {
    return new Stored<>(this, 0).delete();
  }

  @Override
  public String path() {
    return PARENT + "/" + name;
  }
}
