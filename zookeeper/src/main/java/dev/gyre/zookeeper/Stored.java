package dev.gyre.zookeeper;

/** A node as it was read. The writes that it offers fail if the node has changed since. */
public record Stored<T extends Node>(T node, int version) {
  public Write replace(T next) {
    if (!next.path().equals(node.path())) {
      throw new IllegalArgumentException(next.path() + " cannot replace " + node.path());
    }
    return new Write(Write.Action.REPLACE, next, version);
  }

  public Write delete() {
    return new Write(Write.Action.DELETE, node, version);
  }

  /** Changes nothing, but makes its transaction depend on this node. */
  public Write check() {
    return new Write(Write.Action.CHECK, node, version);
  }
}
