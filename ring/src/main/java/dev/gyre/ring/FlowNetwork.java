package dev.gyre.ring;

import java.util.Arrays;

/**
 * A flow network that grows while {@link PathSearch} solves it. It is held in arrays because a
 * large cluster makes a million arcs.
 *
 * <p>An arc is a pair of edges: its own number, which is even, adds flow, and the odd number after
 * it takes flow back. The edges that leave a node form a cycle.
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

  private int nodes;
  private int[] excess = new int[0];
  private long[] potential = new long[0];
  private int[] degree = new int[0];
  private int[] lastEdge = new int[0];
  private int[] outlet = new int[0];

  private int edges;
  private int[] target = new int[0];
  private int[] nextEdge = new int[0];

  // By arc: edge / 2.
  private int[] flow = new int[0];
  private int[] floor = new int[0];
  private int[] ceiling = new int[0];
  private int[] cost = new int[0];

  /** Adds a node that has this many units to send, or to receive when negative. */
  int addNode(int supply) {
    if (nodes == excess.length) {
      int capacity = Math.max(64, 2 * nodes);
      excess = Arrays.copyOf(excess, capacity);
      potential = Arrays.copyOf(potential, capacity);
      degree = Arrays.copyOf(degree, capacity);
      lastEdge = Arrays.copyOf(lastEdge, capacity);
      outlet = Arrays.copyOf(outlet, capacity);
    }
    excess[nodes] = supply;
    outlet[nodes] = NONE;
    return nodes++;
  }

  /** Adds an arc that never leaves its bounds. It starts at the cheaper one, or at its floor. */
  int addArc(int from, int to, Bounds bounds, int unitCost) {
    if (edges == target.length) {
      int arcs = Math.max(64, edges);
      target = Arrays.copyOf(target, 2 * arcs);
      nextEdge = Arrays.copyOf(nextEdge, 2 * arcs);
      flow = Arrays.copyOf(flow, arcs);
      floor = Arrays.copyOf(floor, arcs);
      ceiling = Arrays.copyOf(ceiling, arcs);
      cost = Arrays.copyOf(cost, arcs);
    }
    int arc = edges;
    link(from, to);
    link(to, from);
    floor[arc / 2] = bounds.floor();
    ceiling[arc / 2] = bounds.ceiling();
    cost[arc / 2] = unitCost;
    push(arc, unitCost < 0 ? bounds.ceiling() : bounds.floor());
    return arc;
  }

  /**
   * Adds a node's one arc towards the sink. An outlet may leave its bounds where there is no other
   * way, at a penalty that rises with each unit.
   */
  void addOutlet(int from, int to, Bounds bounds, int unitCost) {
    outlet[from] = addArc(from, to, bounds, unitCost);
  }

  private void link(int from, int to) {
    int edge = edges++;
    target[edge] = to;
    if (degree[from]++ == 0) {
      nextEdge[edge] = edge;
    } else {
      nextEdge[edge] = nextEdge[lastEdge[from]];
      nextEdge[lastEdge[from]] = edge;
    }
    lastEdge[from] = edge;
  }

  void push(int edge, int units) {
    flow[edge / 2] += isArc(edge) ? units : -units;
    excess[source(edge)] -= units;
    excess[target[edge]] += units;
  }

  /** Adds as many of these units as the arc takes for free. Only before the first search. */
  void prefill(int arc, int units) {
    if (cost[arc / 2] == 0 && units > 0) {
      push(arc, Math.min(units, ceiling[arc / 2] - flow[arc / 2]));
    }
  }

  /** What one more unit along the edge costs, less the rise in potential; or {@link #CLOSED}. */
  long reducedCost(int edge) {
    int arc = edge / 2;
    boolean forward = isArc(edge);
    int unit = forward ? flow[arc] + 1 : flow[arc];
    long price = cost[arc];
    if (unit > ceiling[arc] || unit <= floor[arc]) {
      if (unit == 0 || outlet[source(2 * arc)] != 2 * arc) {
        return CLOSED;
      }
      price += PENALTY * (unit > ceiling[arc] ? unit - ceiling[arc] : unit - floor[arc] - 1);
    }
    return (forward ? price : -price) + potential[source(edge)] - potential[target[edge]];
  }

  /** The penalties that the outlets pay, in units: 0 when all are within their bounds. */
  long strain() {
    long strain = 0;
    for (int arc = 0; arc < edges / 2; arc++) {
      long outside = Math.max(0, Math.max(floor[arc] - flow[arc], flow[arc] - ceiling[arc]));
      strain += outside * (outside + 1) / 2;
    }
    return strain;
  }

  /** Steps round the node's edges. Each search goes on where the last one stopped. */
  int rotate(int node) {
    lastEdge[node] = nextEdge[lastEdge[node]];
    return lastEdge[node];
  }

  /** An edge of the node, from which {@link #degree} steps of {@link #nextEdge} visit them all. */
  int anyEdge(int node) {
    return lastEdge[node];
  }

  int nextEdge(int edge) {
    return nextEdge[edge];
  }

  static boolean isArc(int edge) {
    return (edge & 1) == 0;
  }

  int source(int edge) {
    return target[edge ^ 1];
  }

  int target(int edge) {
    return target[edge];
  }

  int flow(int arc) {
    return flow[arc / 2];
  }

  int nodes() {
    return nodes;
  }

  int degree(int node) {
    return degree[node];
  }

  int outlet(int node) {
    return outlet[node];
  }

  int excess(int node) {
    return excess[node];
  }

  long potential(int node) {
    return potential[node];
  }

  void addPotential(int node, long amount) {
    potential[node] += amount;
  }
}
