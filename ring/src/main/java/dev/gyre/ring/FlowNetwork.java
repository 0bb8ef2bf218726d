package dev.gyre.ring;

import java.util.Arrays;
import java.util.BitSet;

/**
 * A flow network that grows while {@link PathSearch} solves it. A large cluster makes a million
 * arcs and a search spends its time on cache misses, so a node's fields lie together, as do an
 * arc's.
 *
 * <pre>
 * node = | potential | excess | outlet | last edge |                                       4 longs
 * arc  = | target | next edge | flow | cost |  | target | next edge | floor | ceiling |    8 ints
 *          the edge that adds flow               the edge that takes it back
 * </pre>
 *
 * <p>An arc has the number of its first edge, which is even. The edges that leave a node form a
 * cycle.
 *
 * <p>Invariant: no edge has a negative {@link #reducedCost}. The flow is therefore the cheapest one
 * as soon as no node has an excess.
 */
final class FlowNetwork {
  /** The cost of an edge that cannot be used. */
  static final long CLOSED = Long.MAX_VALUE;

  static final int NONE = -1;

  /** Outweighs the ordinary costs of any path. */
  private static final long PENALTY = 1L << 36;

  /** The slots of a node, and of an edge. */
  private static final int WIDTH = 4;

  private static final int POTENTIAL = 0;
  private static final int EXCESS = 1;
  private static final int OUTLET = 2;
  private static final int LAST_EDGE = 3;

  private static final int TARGET = 0;
  private static final int NEXT_EDGE = 1;
  private static final int FLOW = 2;
  private static final int COST = 3;
  private static final int FLOOR = 6;
  private static final int CEILING = 7;

  private int nodeCount;
  private long[] nodes;
  private int edgeCount;
  private int[] edges;
  private final BitSet outlets = new BitSet();

  /** Makes room for this many, each at least 1. More can be added, at the price of a copy. */
  FlowNetwork(int expectedNodes, int expectedArcs) {
    nodes = new long[expectedNodes * WIDTH];
    edges = new int[2 * expectedArcs * WIDTH];
  }

  /** Adds a node that has this many units to send, or to receive when negative. */
  int addNode(int supply) {
    int at = nodeCount * WIDTH;
    if (at == nodes.length) {
      nodes = Arrays.copyOf(nodes, 2 * at);
    }
    nodes[at + EXCESS] = supply;
    nodes[at + OUTLET] = NONE;
    nodes[at + LAST_EDGE] = NONE;
    return nodeCount++;
  }

  /** Adds an arc that never leaves its bounds. It starts at its floor, unless more flow pays. */
  int addArc(int from, int to, Bounds bounds, int unitCost) {
    int arc = edgeCount;
    int at = arc * WIDTH;
    if (at == edges.length) {
      edges = Arrays.copyOf(edges, 2 * at);
    }
    link(from, to);
    link(to, from);
    edges[at + FLOOR] = bounds.floor();
    edges[at + CEILING] = bounds.ceiling();
    edges[at + COST] = unitCost;
    push(arc, unitCost + potential(from) < potential(to) ? bounds.ceiling() : bounds.floor());
    return arc;
  }

  /**
   * Adds a node's one arc towards the sink. An outlet may leave its bounds where there is no other
   * way, at a penalty that rises with each unit.
   */
  void addOutlet(int from, int to, Bounds bounds, int unitCost) {
    int arc = addArc(from, to, bounds, unitCost);
    nodes[from * WIDTH + OUTLET] = arc;
    outlets.set(arc);
  }

  private void link(int from, int to) {
    int edge = edgeCount++;
    int last = lastEdge(from);
    edges[edge * WIDTH + TARGET] = to;
    edges[edge * WIDTH + NEXT_EDGE] = last == NONE ? edge : nextEdge(last);
    if (last != NONE) {
      edges[last * WIDTH + NEXT_EDGE] = edge;
    }
    nodes[from * WIDTH + LAST_EDGE] = edge;
  }

  void push(int edge, int units) {
    edges[(edge & ~1) * WIDTH + FLOW] += isArc(edge) ? units : -units;
    nodes[source(edge) * WIDTH + EXCESS] -= units;
    nodes[target(edge) * WIDTH + EXCESS] += units;
  }

  /** Adds as many of these units as the arc takes for free. Only before the first search. */
  void prefill(int arc, int units) {
    if (units > 0 && reducedCost(arc) == 0) {
      push(arc, Math.min(units, edges[arc * WIDTH + CEILING] - flow(arc)));
    }
  }

  /** What one more unit along the edge costs, less the rise in potential; or {@link #CLOSED}. */
  long reducedCost(int edge) {
    int arc = edge & ~1;
    int floor = edges[arc * WIDTH + FLOOR];
    int ceiling = edges[arc * WIDTH + CEILING];
    int unit = isArc(edge) ? flow(arc) + 1 : flow(arc);
    long price = edges[arc * WIDTH + COST];
    if (unit > ceiling || unit <= floor) {
      if (unit == 0 || !outlets.get(arc)) {
        return CLOSED;
      }
      price += PENALTY * (unit > ceiling ? unit - ceiling : unit - floor - 1);
    }
    return (isArc(edge) ? price : -price) + potential(source(edge)) - potential(target(edge));
  }

  /** The penalties that the outlets pay, in units: 0 when all are within their bounds. */
  long strain() {
    long strain = 0;
    for (int arc = outlets.nextSetBit(0); arc >= 0; arc = outlets.nextSetBit(arc + 1)) {
      int under = edges[arc * WIDTH + FLOOR] - flow(arc);
      long outside = Math.max(0, Math.max(under, flow(arc) - edges[arc * WIDTH + CEILING]));
      strain += outside * (outside + 1) / 2;
    }
    return strain;
  }

  /** Steps round the node's edges. Each search goes on where the last one stopped. */
  int rotate(int node) {
    int edge = nextEdge(lastEdge(node));
    nodes[node * WIDTH + LAST_EDGE] = edge;
    return edge;
  }

  /** Where the cycle of the node's edges begins and ends, or {@link #NONE} if it has none. */
  int lastEdge(int node) {
    return (int) nodes[node * WIDTH + LAST_EDGE];
  }

  int nextEdge(int edge) {
    return edges[edge * WIDTH + NEXT_EDGE];
  }

  /** The node's edge after this one, or {@link #NONE} once a walk from the last has seen all. */
  int edgeAfter(int node, int edge) {
    int next = nextEdge(edge);
    return next == lastEdge(node) ? NONE : next;
  }

  static boolean isArc(int edge) {
    return (edge & 1) == 0;
  }

  int source(int edge) {
    return target(edge ^ 1);
  }

  int target(int edge) {
    return edges[edge * WIDTH + TARGET];
  }

  int flow(int arc) {
    return edges[arc * WIDTH + FLOW];
  }

  int nodes() {
    return nodeCount;
  }

  int outlet(int node) {
    return (int) nodes[node * WIDTH + OUTLET];
  }

  int excess(int node) {
    return (int) nodes[node * WIDTH + EXCESS];
  }

  long potential(int node) {
    return nodes[node * WIDTH + POTENTIAL];
  }

  void addPotential(int node, long amount) {
    nodes[node * WIDTH + POTENTIAL] += amount;
  }
}
