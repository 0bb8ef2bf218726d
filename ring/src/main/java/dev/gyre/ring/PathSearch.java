package dev.gyre.ring;

import static dev.gyre.ring.FlowNetwork.CLOSED;
import static dev.gyre.ring.FlowNetwork.NONE;

import java.util.Arrays;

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

  /** Knows where goals are likely. It changes the order of a search, and never a path's cost. */
  interface Guide {
    /**
     * Calls {@link #follow} for those of the hub's edges that should go first.
     *
     * @param overdue the other nodes have had many turns in vain, so a longer look is worth it
     * @return whether one of them settled a node
     */
    boolean lead(int hub, boolean overdue, PathSearch search);
  }

  /** A node with thousands of edges takes turns with the others, so that a path can go deeper. */
  private static final int EDGES_PER_TURN = 4;

  /** An expansion can reach every broker, so it is worth this many ordinary turns. */
  private static final int TURNS_PER_EXPANSION = 128;

  /** A hub leads into every topic, and most paths stay within one. So hubs wait for the others. */
  private static final int TURNS_PER_HUB_TURN = 128;

  private final FlowNetwork network;
  private final int hubs;
  private final ImplicitArcs implicit;
  private final Guide guide;

  /** Counts the searches, so that marks need no clearing. */
  private int round;

  private boolean local = true;
  private long level;
  private int goal;
  private int[] labelledIn = new int[0];
  private long[] distance = new long[0];

  /** One bit for each node, so that the commonest question is answered from the cache. */
  private long[] settledBits = new long[0];

  /** The edge that led to each node; for an implicit arc, the complement of its source. */
  private int[] cameBy = new int[0];

  private final IntList settled = new IntList();

  private final Turns turns = new Turns();
  private final Turns hubTurns = new Turns();
  private final IntList expansions = new IntList();
  private final IntList farther = new IntList();

  // Nodes at this level's distance that are yet to be settled. A level can begin with thousands, so
  // they join one a turn, and a path from the first need not wait for the last.
  private final IntList waiting = new IntList();
  private int admitted;

  /** The nodes numbered below {@code hubs} are those that join the network's parts together. */
  PathSearch(FlowNetwork network, int hubs, ImplicitArcs implicit, Guide guide) {
    this.hubs = hubs;
    this.network = network;
    this.implicit = implicit;
    this.guide = guide;
    reset();
    // A node that counts as settled is never entered.
    for (int hub = 0; hub < hubs; hub++) {
      settledBits[hub >> 6] |= 1L << hub;
    }
  }

  /** Sends on all of the node's excess. */
  void drain(int source) {
    while (network.excess(source) > 0) {
      search(source);
      for (int i = 0; level > 0 && i < settled.size(); i++) {
        network.addPotential(settled.get(i), distance[settled.get(i)] - level);
      }
      sendAlongPath(source);
      forgetSettled();
    }
  }

  /**
   * Sends on as much of the node's excess as can go for free without passing a hub. Call it only
   * before the first {@link #drain}.
   */
  void drainLocally(int source) {
    while (network.excess(source) > 0 && !isSettled(source)) {
      search(source);
      // Where a search failed, so would any other. Its nodes stay settled, and are not seen twice.
      if (found()) {
        sendAlongPath(source);
        forgetSettled();
      }
    }
  }

  /** Ends the time of {@link #drainLocally}. */
  void openHubs() {
    local = false;
    Arrays.fill(settledBits, 0);
  }

  private void sendAlongPath(int source) {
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

  private void forgetSettled() {
    for (int i = 0; i < settled.size(); i++) {
      settledBits[settled.get(i) >> 6] &= ~(1L << settled.get(i));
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
    return (settledBits[node >> 6] & 1L << node) != 0;
  }

  /** Follows an implicit arc from the node that is being expanded. */
  void reach(int from, int to, int cost) {
    if (!isSettled(to)
        && label(to, cost + network.potential(from) - network.potential(to), ~from)) {
      settle(to);
    }
  }

  private void search(int source) {
    reset();
    settle(source);
    int expanded = 0;
    while (!found()) {
      admitOne();
      boolean idle = turns.isEmpty() && hubTurns.isEmpty();
      int taken = turns.taken() + hubTurns.taken();
      if ((idle || taken / TURNS_PER_EXPANSION > expanded) && expanded < expansions.size()) {
        implicit.expand(expansions.get(expanded++), this);
      } else if (idle && local) {
        return;
      } else if (idle) {
        nextLevel();
      } else {
        boolean hubDue = turns.isEmpty() || turns.taken() / TURNS_PER_HUB_TURN > hubTurns.taken();
        takeTurn(hubDue && !hubTurns.isEmpty() ? hubTurns : turns);
      }
    }
  }

  private void admitOne() {
    while (admitted < waiting.size()) {
      int node = waiting.get(admitted++);
      if (!isSettled(node)) {
        settle(node);
        return;
      }
    }
  }

  private void reset() {
    if (network.nodes() > distance.length) {
      int capacity = network.nodes() + network.nodes() / 4;
      labelledIn = new int[capacity];
      settledBits = Arrays.copyOf(settledBits, capacity / Long.SIZE + 1);
      distance = new long[capacity];
      cameBy = new int[capacity];
    }
    round++;
    level = 0;
    goal = NONE;
    settled.clear();
    turns.clear();
    hubTurns.clear();
    expansions.clear();
    farther.clear();
    waiting.clear();
    admitted = 0;
  }

  private void takeTurn(Turns queue) {
    int lastEdge = queue.lastEdgeOfNext();
    int node = queue.take();
    boolean first = lastEdge == NONE;
    int edges = EDGES_PER_TURN;
    if (node < hubs && first) {
      // One way out of a hub is usually enough, so it gets a head start on the others.
      edges = guide.lead(node, !turns.isEmpty(), this) ? 0 : 1;
    } else if (node < hubs && !turns.isEmpty()) {
      guide.lead(node, true, this);
    } else if (first && implicit.probe(node, this)) {
      expansions.add(node);
    }
    int last = first ? network.lastEdge(node) : lastEdge;
    boolean more = last != NONE;
    for (int i = 0; i < edges && more && !found(); i++) {
      int edge = network.rotate(node);
      follow(edge);
      more = edge != last;
    }
    if (more) {
      queue.add(node, last);
    }
  }

  /** Follows an edge from the node whose turn it is. */
  void follow(int edge) {
    if (labelAlong(edge)) {
      settle(network.target(edge));
    }
  }

  private boolean labelAlong(int edge) {
    int to = network.target(edge);
    long cost = isSettled(to) ? CLOSED : network.reducedCost(edge);
    return cost != CLOSED && label(to, cost, edge);
  }

  /** Returns whether the node lies in this level, and so has to be settled. */
  private boolean label(int node, long reducedCost, int by) {
    if (reducedCost < 0) {
      throw new IllegalStateException("An edge to node " + node + " has a negative reduced cost");
    }
    if (reducedCost == 0) {
      cameBy[node] = by;
    } else if (labelledIn[node] != round || level + reducedCost < distance[node]) {
      if (labelledIn[node] != round) {
        labelledIn[node] = round;
        farther.add(node);
      }
      cameBy[node] = by;
      distance[node] = level + reducedCost;
    }
    return reducedCost == 0;
  }

  /** Goes on down the outlets at once, so that the first broker with room ends the search. */
  private void settle(int first) {
    for (int node = first; node != NONE; ) {
      settledBits[node >> 6] |= 1L << node;
      distance[node] = level;
      settled.add(node);
      if (network.excess(node) < 0) {
        goal = node;
        return;
      }
      (node < hubs ? hubTurns : turns).add(node, NONE);
      int outlet = network.outlet(node);
      node = outlet != NONE && labelAlong(outlet) ? network.target(outlet) : NONE;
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
      if (isSettled(node) || distance[node] != level) {
        continue;
      }
      // Only a deficit, or a node with an outlet, can end the search at once.
      if (network.excess(node) < 0 || network.outlet(node) != NONE) {
        settle(node);
      } else {
        waiting.add(node);
      }
    }
  }
}
