package dev.gyre.ring;

import java.util.stream.IntStream;

/**
 * Steers a search from a broker into the groups where a pick is lacking.
 *
 * <p>A broker leads into every group, and late in a plan few of them lead on to a goal. A search
 * that took them in turn would explore hundreds in vain.
 */
final class Shortfalls implements PathSearch.Guide {
  private static final int GROUPS_TRIED = 16;

  /** Looking for a broker's room pays only while searches run long, and one foretells more. */
  private static final int LOOKS_AFTER_OVERDUE = 64;

  private final Problem problem;
  private final PickNetwork network;
  private final FlowNetwork flow;

  /** Whether a group can pick a broker that none of its partitions was offered. */
  private final boolean anywhere;

  // The groups that had a cell under its floor when last seen.
  private final int[] lacking;
  private int lackingCount;

  // Each look goes on where the last one stopped.
  private int nextLacking;
  private int nextGroup;
  private int nextBroker;

  private int looksLeft;

  Shortfalls(Problem problem, PickNetwork network, boolean anywhere) {
    this.problem = problem;
    this.network = network;
    this.anywhere = anywhere;
    flow = network.flow;
    lacking =
        IntStream.range(0, problem.groups.size()).filter(network::hasCellUnderFloor).toArray();
    lackingCount = lacking.length;
  }

  @Override
  public boolean lead(int hub, boolean overdue, PathSearch search) {
    looksLeft = overdue ? LOOKS_AFTER_OVERDUE : looksLeft;
    if (hub == problem.brokers) {
      return false; // The sink leads to brokers, and into no group.
    }
    boolean entered = towardsCell(hub, search);
    if (looksLeft > 0) {
      looksLeft--;
      entered |= towardsBroker(hub, search);
    }
    return entered;
  }

  /** Only a group's own partitions can fill a cell that is under its floor. */
  private boolean towardsCell(int hub, PathSearch search) {
    int tried = 0;
    while (tried < Math.min(lackingCount, GROUPS_TRIED)) {
      nextLacking %= lackingCount;
      if (!network.hasCellUnderFloor(lacking[nextLacking])) {
        lacking[nextLacking] = lacking[--lackingCount];
      } else if (enter(lacking[nextLacking++], hub, search)) {
        return true;
      } else {
        tried++;
      }
    }
    return false;
  }

  /** A broker that is under its floor can be filled only by the groups in which it has room. */
  private boolean towardsBroker(int hub, PathSearch search) {
    int broker = nextBrokerUnderFloor();
    int groups = problem.groups.size();
    for (int i = 0; broker != FlowNetwork.NONE && i < Math.min(groups, GROUPS_TRIED); i++) {
      nextGroup = (nextGroup + 1) % groups;
      int cell = network.entrances(nextGroup)[broker];
      boolean room = cell == broker ? anywhere : flow.reducedCost(flow.outlet(cell)) == 0;
      if (room && enter(nextGroup, hub, search)) {
        return true;
      }
    }
    return false;
  }

  private int nextBrokerUnderFloor() {
    for (int i = 0; i < problem.brokers; i++) {
      nextBroker = (nextBroker + 1) % problem.brokers;
      if (flow.excess(nextBroker) < 0) {
        return nextBroker;
      }
    }
    return FlowNetwork.NONE;
  }

  /** Returns whether that took the search to the broker's cell in the group. */
  private boolean enter(int group, int broker, PathSearch search) {
    int cell = network.entrances(group)[broker];
    if (search.found() || cell == broker || search.isSettled(cell)) {
      return false;
    }
    search.follow(flow.outlet(cell) ^ 1);
    return search.isSettled(cell);
  }
}
