package dev.gyre.broker.controller;

import dev.gyre.broker.controller.Footing.Kind;
import dev.gyre.ring.Placement;
import dev.gyre.ring.Ring;
import dev.gyre.ring.Share;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Counts what brokers lead and hold, and says what their shares are. A pinned or sealed partition
 * adds to the share of the broker that has it.
 *
 * <p>Pinning takes partitions out of an even count, and leaves the others uneven. Those would be
 * copied about for nothing, so the places that the pinned ones had can be left open.
 */
public final class Census {
  private static final int BISECTIONS = 60;
  private static final double ROUNDING = 1e-6;

  private final boolean keepsPlacesOpen;
  private final Tally leaders = new Tally();
  private final Tally replicas = new Tally();
  private final Map<Kind, Integer> partitions = new HashMap<>();

  /** By replica count, the partitions that shares are worked out from. */
  private final Map<Integer, Integer> shared = new HashMap<>();

  private static final class Tally {
    final Map<Integer, Integer> all = new HashMap<>();
    final Map<Integer, Integer> counted = new HashMap<>();
    int open;

    int of(int broker) {
      return all.getOrDefault(broker, 0);
    }

    /** The open places go to the brokers that lack most, until all of those lack alike. */
    double[] shares(List<Share> even, ToDoubleFunction<Share> figure) {
      double[] lack =
          even.stream()
              .mapToDouble(s -> figure.applyAsDouble(s) - counted.getOrDefault(s.broker(), 0))
              .toArray();
      double low = 0;
      double high = Placement.MAX_REPLICAS;
      for (int i = 0; i < BISECTIONS && open > 0; i++) {
        double level = (low + high) / 2;
        if (IntStream.range(0, lack.length).mapToDouble(b -> Math.max(0, lack[b] - level)).sum()
            > open) {
          low = level;
        } else {
          high = level;
        }
      }
      double most = high;
      return IntStream.range(0, lack.length)
          .mapToDouble(b -> of(even.get(b).broker()) + Math.min(lack[b], most))
          .toArray();
    }
  }

  /**
   * @param keepsPlacesOpen false where the ring has changed, or a newcomer's whole share could be
   *     left open
   */
  public Census(boolean keepsPlacesOpen) {
    this.keepsPlacesOpen = keepsPlacesOpen;
  }

  /** Counts a partition that is meant to have {@code wanted} replicas. */
  public void add(Kind kind, int wanted, int leader, List<Integer> brokers) {
    partitions.merge(kind, 1, Integer::sum);
    add(leaders, kind, List.of(leader));
    add(replicas, kind, brokers);
    if (kind == Kind.COUNTED || leavesPlaces(kind)) {
      shared.merge(wanted, 1, Integer::sum);
    }
  }

  public int count(Kind kind) {
    return partitions.getOrDefault(kind, 0);
  }

  public int leaders(int broker) {
    return leaders.of(broker);
  }

  public int replicas(int broker) {
    return replicas.of(broker);
  }

  /** Those of the ring's members. */
  public List<Share> shares(Ring ring) {
    List<Share> even = Placement.shares(ring, shared);
    double[] held = replicas.shares(even, Share::replicas);
    double[] led = leaders.shares(even, Share::leaders);
    return IntStream.range(0, even.size())
        .mapToObj(b -> new Share(even.get(b).broker(), held[b], led[b]))
        .toList();
  }

  /** Whether there are open places, and with them every broker is within one of its shares. */
  boolean isEvenAroundPins(Ring ring) {
    return leaders.open > 0
        && shares(ring).stream()
            .allMatch(
                share ->
                    Math.abs(share.leaders() - leaders(share.broker())) < 1 + ROUNDING
                        && Math.abs(share.replicas() - replicas(share.broker())) < 1 + ROUNDING);
  }

  private void add(Tally tally, Kind kind, List<Integer> brokers) {
    for (int broker : brokers) {
      tally.all.merge(broker, 1, Integer::sum);
      tally.counted.merge(broker, kind == Kind.COUNTED ? 1 : 0, Integer::sum);
    }
    tally.open += leavesPlaces(kind) ? brokers.size() : 0;
  }

  private boolean leavesPlaces(Kind kind) {
    return keepsPlacesOpen && kind == Kind.PINNED;
  }
}
