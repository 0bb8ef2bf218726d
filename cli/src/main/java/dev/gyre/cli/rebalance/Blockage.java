package dev.gyre.cli.rebalance;

import dev.gyre.client.Adjustment;
import dev.gyre.client.Move;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;

/** The moves that have one problem: the first one's partition, and how many they are. */
record Blockage(String topic, int partition, int count, String problem) {
  /** Problems can differ from partition to partition, and only so many are worth reading. */
  static final int MAX_TOLD = 5;

  /** One for each problem, the commonest first. */
  static List<Blockage> allOf(List<Move> moves, List<Adjustment> adjustments) {
    var byProblem = new LinkedHashMap<String, Blockage>();
    Stream.concat(
            moves.stream().map(one -> new Blockage(one.topic(), one.partition(), 1, one.problem())),
            adjustments.stream()
                .map(one -> new Blockage(one.topic(), one.partition(), 1, one.problem())))
        .filter(one -> !one.problem.isEmpty())
        .forEach(one -> byProblem.merge(one.problem, one, Blockage::plus));
    return byProblem.values().stream()
        .sorted(Comparator.comparingInt(Blockage::count).reversed())
        .toList();
  }

  /** A line for each of the commonest problems. */
  static List<String> lines(List<Move> moves, List<Adjustment> adjustments) {
    return allOf(moves, adjustments).stream().limit(MAX_TOLD).map(Blockage::line).toList();
  }

  String line() {
    return "Cannot move %s/%s%s. %s"
        .formatted(topic, partition, count == 1 ? "" : " and " + (count - 1) + " more", problem);
  }

  private Blockage plus(Blockage more) {
    return new Blockage(topic, partition, count + more.count, problem);
  }
}
