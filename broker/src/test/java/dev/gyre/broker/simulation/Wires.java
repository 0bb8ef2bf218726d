package dev.gyre.broker.simulation;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** The paths between numbered hosts. Each direction can be cut by itself. */
public final class Wires {
  static final int ZOOKEEPER = 0;
  static final int FIRST_CLIENT = 7;
  static final int HOSTS = 9;

  final Clock clock;
  final Dice dice;
  final Latency latency;

  /** Counts, so that faults can overlap. */
  private final int[][] cuts = new int[HOSTS][HOSTS];

  private final List<Pipe> stalled = new ArrayList<>();

  private record Parcel(long due, Runnable arrival) {}

  public Wires(Clock clock, Dice dice, Latency latency) {
    this.clock = clock;
    this.dice = dice;
    this.latency = latency;
  }

  public void cut(int from, int to) {
    cuts[from][to]++;
  }

  public void mend(int from, int to) {
    cuts[from][to]--;
    stalled.forEach(pipe -> clock.after(latency.next(), pipe::arrive));
    stalled.clear();
  }

  boolean carries(int from, int to) {
    return cuts[from][to] == 0;
  }

  boolean joins(int one, int other) {
    return carries(one, other) && carries(other, one);
  }

  Pipe pipe(int from, int to) {
    return new Pipe(from, to);
  }

  /** One direction of a connection. As with TCP, a cut holds things up and loses none. */
  final class Pipe {
    private final int from;
    private final int to;
    private final ArrayDeque<Parcel> parcels = new ArrayDeque<>();
    private boolean moving;

    private Pipe(int from, int to) {
      this.from = from;
      this.to = to;
    }

    void send(Runnable arrival) {
      parcels.add(new Parcel(clock.now() + latency.next(), arrival));
      move();
    }

    /** Loses what is on its way, from some point on. */
    void loseTail() {
      for (long lost = dice.upTo(parcels.size()); lost > 0; lost--) {
        parcels.removeLast();
      }
    }

    void loseAll() {
      parcels.clear();
    }

    private void move() {
      if (!moving && !parcels.isEmpty()) {
        moving = true;
        clock.after(Math.max(0, parcels.getFirst().due - clock.now()), this::arrive);
      }
    }

    private void arrive() {
      if (!parcels.isEmpty() && !carries(from, to)) {
        stalled.add(this);
        return;
      }
      Parcel first = parcels.poll();
      moving = false;
      move();
      if (first != null) {
        first.arrival.run();
      }
    }
  }
}
