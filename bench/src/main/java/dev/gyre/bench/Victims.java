package dev.gyre.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Chooses the broker that a fault strikes. Of three rounds on three brokers, the first takes the
 * controller and the others do not, wherever it has moved. So both systems get the same mix.
 */
final class Victims {
  /** The one that was spared longest comes first. */
  private final List<Integer> brokers;

  private int rounds;

  Victims(int brokers) {
    this.brokers = new ArrayList<>(IntStream.rangeClosed(1, brokers).boxed().toList());
  }

  int next(int controller) {
    boolean controllersTurn = rounds++ % brokers.size() == 0;
    Integer victim =
        brokers.stream()
            .filter(id -> (id == controller) == controllersTurn)
            .findFirst()
            .orElseThrow();
    brokers.remove(victim);
    brokers.add(victim);
    return victim;
  }
}
