package dev.gyre.zookeeper;

/**
 * One conditional step of a transaction. There is no unconditional write.
 *
 * @param version the version that the node must have; a node is created at version 0
 */
public record Write(Action action, Node node, int version) {
  /** What a step does to its node. */
  public enum Action {
    CREATE,
    REPLACE,
    DELETE,
    CHECK
  }
}
