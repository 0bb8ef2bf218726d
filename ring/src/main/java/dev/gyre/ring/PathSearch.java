package dev.gyre.ring;

import static dev.gyre.ring.FlowNetwork.CLOSED;
import static dev.gyre.ring.FlowNetwork.NONE;

/**
 * Finds the cheapest flow by successive shortest paths: each unit of excess goes to the nearest
 * node that lacks one.
 *
 * <p>The search is Dijkstra's, a whole level of equal distance at a time. Nearly every path is
 * short and lies in the first level, so a search stops at its first goal and never pays for the
 * size of the network.
 */
final class PathSearch {
  /** Arcs too many to store, which exist only once a path uses them. */
  interface ImplicitArcs {
    /**
     * Calls {@link #reach} for those of the node's implicit arcs that are likely to end the search.
     *
     * @return false if the node has no implicit arcs
     */
    boolean probe(int node, PathSearch search);

    /** Calls {@link #reach} for each implicit arc that leaves the node, until {@link #found}. */
    void expand(int node, PathSearch search);

    /** Stores the implicit arc, with one unit of flow on it. */
    void use(int from, int to);
  }

  /** A node with thousands of edges takes turns with the others, so that a path can go deeper. */
  private static final int EDGES_PER_TURN = 4;

  /** An expansion can reach every broker, so it is worth this many ordinary turns. */
  private static final int TURNS_PER_EXPANSION = 128;

  private final FlowNetwork network;
  private final ImplicitArcs implicit;

  /** Counts the searches, so that marks need no clearing. */
  private int round;

  private long level;
  private int goal;
  private int[] labelledIn = new int[0];
  private int[] settledIn = new int[0];
  private long[] distance = new long[0];
  private int[] edgesLeft = new int[0];

  /** The edge that led to each node; for an implicit arc, the complement of its source. */
  private int[] cameBy = new int[0];

  private final IntList settled = new IntList();
  private final IntList turns = new IntList();
  private final IntList expansions = new IntList();
  private final IntList farther = new IntList();

  PathSearch(FlowNetwork network, ImplicitArcs implicit) {
    this.network = network;
    this.implicit = implicit;
  }

  /** Sends on all of the node's excess. */
  void drain(int source) {
    while (network.excess(source) > 0) {
      search(source);
      for (int i = 0; level > 0 && i < settled.size(); i++) {
        network.addPotential(settled.get(i), distance[settled.get(i)] - level);
      }
      for (int node = goal; node != source; ) {
        int edge = cameBy[node];
        if (edge >= 0) {
          network.push(edge, 1);
          node = network.source(edge);
        } else {
          implicit.use(~edge, node);
          node = ~edge;
        }
      }
    }
  }

  int round() {
    return round;
  }

  int source() {
    return settled.get(0);
  }

  boolean found() {
    return goal != NONE;
  }

  boolean isSettled(int node) {
    return settledIn[node] == round;
  }

  /** Follows an implicit arc from the node that is being expanded. */
  void reach(int from, int to, int cost) {
    if (!isSettled(to)) {
      label(to, cost + network.potential(from) - network.potential(to), ~from);
    }
  }

  private void search(int source) {
    reset();
    settle(source);
    int turn = 0;
    int expanded = 0;
    while (!found()) {
      boolean expansionDue = turn == turns.size() || turn / TURNS_PER_EXPANSION > expanded;
      if (expansionDue && expanded < expansions.size()) {
        implicit.expand(expansions.get(expanded++), this);
      } else if (turn < turns.size()) {
        takeTurn(turns.get(turn++));
      } else {
        nextLevel();
      }
    }
  }

  private void reset() {
    if (network.nodes() > distance.length) {
      int capacity = 2 * network.nodes();
      labelledIn = new int[capacity];
      settledIn = new int[capacity];
      distance = new long[capacity];
      edgesLeft = new int[capacity];
      cameBy = new int[capacity];
    }
    round++;
    level = 0;
    goal = NONE;
    settled.clear();
    turns.clear();
    expansions.clear();
    farther.clear();
  }

  private void takeTurn(int node) {
    if (edgesLeft[node] == network.degree(node) && implicit.probe(node, this)) {
      expansions.add(node);
    }
    for (int i = 0; i < EDGES_PER_TURN && edgesLeft[node] > 0 && !found(); i++) {
      edgesLeft[node]--;
      follow(network.rotate(node));
    }
    if (edgesLeft[node] > 0) {
      turns.add(node);
    }
  }

  private void follow(int edge) {
    int to = network.target(edge);
    if (!isSettled(to)) {
      long cost = network.reducedCost(edge);
      if (cost != CLOSED) {
        label(to, cost, edge);
      }
    }
  }

  private void label(int node, long reducedCost, int by) {
    if (reducedCost < 0) {
      throw new IllegalStateException("An edge to node " + node + " has a negative reduced cost");
    }
    if (reducedCost == 0) {
      cameBy[node] = by;
      settle(node);
    } else if (labelledIn[node] != round || level + reducedCost < distance[node]) {
      if (labelledIn[node] != round) {
        labelledIn[node] = round;
        farther.add(node);
      }
      cameBy[node] = by;
      distance[node] = level + reducedCost;
    }
  }

  private void settle(int node) {
    settledIn[node] = round;
    distance[node] = level;
    settled.add(node);
    if (network.excess(node) < 0) {
      goal = node;
      return;
    }
    edgesLeft[node] = network.degree(node);
    turns.add(node);
    // Looking down the outlets at once lets the first broker with room end the search.
    if (network.outlet(node) != NONE) {
      follow(network.outlet(node));
    }
  }

  private void nextLevel() {
    level = CLOSED;
    for (int i = 0; i < farther.size(); i++) {
      if (!isSettled(farther.get(i))) {
        level = Math.min(level, distance[farther.get(i)]);
      }
    }
    if (level == CLOSED) {
      throw new IllegalStateException("No path leads from an excess to a deficit");
    }
    for (int i = 0; i < farther.size() && !found(); i++) {
      int node = farther.get(i);
      if (!isSettled(node) && distance[node] == level) {
        settle(node);
      }
    }
  }
}
