package dev.gyre.ring;

/** A queue of the nodes that a {@link PathSearch} has settled, and that have edges to follow. */
final class Turns {
  private final IntList nodes = new IntList();
  private final IntList lastEdges = new IntList();
  private int taken;

  /** Queues a node, with the last edge that it has to follow, or NONE before its first turn. */
  void add(int node, int lastEdge) {
    nodes.add(node);
    lastEdges.add(lastEdge);
  }

  int lastEdgeOfNext() {
    return lastEdges.get(taken);
  }

  int take() {
    return nodes.get(taken++);
  }

  int taken() {
    return taken;
  }

  boolean isEmpty() {
    return taken == nodes.size();
  }

  void clear() {
    nodes.clear();
    lastEdges.clear();
    taken = 0;
  }
}
