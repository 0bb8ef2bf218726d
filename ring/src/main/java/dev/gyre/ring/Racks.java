package dev.gyre.ring;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which brokers fail together. A broker without a rack is a rack of its own. */
final class Racks {
  private final int[] rackOf;
  private final int[][] brokersIn;

  private Racks(List<String> names) {
    rackOf = new int[names.size()];
    Map<String, Integer> numbers = new HashMap<>();
    List<IntList> racks = new ArrayList<>();
    for (int broker = 0; broker < rackOf.length; broker++) {
      String name = names.get(broker);
      int rack = name.isEmpty() ? racks.size() : numbers.computeIfAbsent(name, n -> racks.size());
      if (rack == racks.size()) {
        racks.add(new IntList());
      }
      racks.get(rack).add(broker);
      rackOf[broker] = rack;
    }
    brokersIn = racks.stream().map(IntList::toArray).toArray(int[][]::new);
  }

  static Racks of(Ring ring) {
    return new Racks(ring.members().stream().map(Member::rack).toList());
  }

  int count() {
    return brokersIn.length;
  }

  int rackOf(int broker) {
    return rackOf[broker];
  }

  int[] brokersIn(int rack) {
    return brokersIn[rack];
  }

  /**
   * For each rack, how many of one partition's replicas it holds: at most one where there are
   * enough racks, and otherwise as even a number as the racks' sizes allow.
   */
  Bounds[] spread(int replicas) {
    int most = 1;
    while (room(most) < replicas) {
      most++;
    }
    Bounds[] spread = new Bounds[count()];
    for (int rack = 0; rack < spread.length; rack++) {
      int size = brokersIn[rack].length;
      spread[rack] = new Bounds(Math.min(size, most - 1), Math.min(size, most));
    }
    return spread;
  }

  private int room(int perRack) {
    return Arrays.stream(brokersIn).mapToInt(rack -> Math.min(rack.length, perRack)).sum();
  }
}
