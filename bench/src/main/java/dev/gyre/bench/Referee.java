package dev.gyre.bench;

import dev.gyre.bench.Track.Purpose;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Decides which rounds are run: warm-up, Kafka's sweep, then the rounds that count, in turns. */
final class Referee {
  /** A round improves on the best so far if it is this many times as good. */
  private static final double IMPROVEMENT = 1.03;

  private static final int FLAT_ROUNDS_TO_BE_WARM = 2;
  private static final int FINALISTS = 2;

  /** A new JVM improves by fits and starts for this long, so flat rounds prove nothing. */
  private static final Duration COLD_TIME = Duration.ofSeconds(20);

  private static final int MAX_REPEATS_PER_ROW = 3;

  private final Set<Side> sides;
  private final int rounds;
  private final int maxWarmUpRounds;
  private final Map<Side, Long> warmUpNanos = new EnumMap<>(Side.class);

  Referee(Set<Side> sides, int rounds, int maxWarmUpRounds) {
    this.sides = sides;
    this.rounds = rounds;
    this.maxWarmUpRounds = maxWarmUpRounds;
  }

  /** What a row came to. */
  record Outcome(Row row, Map<Side, List<Sample>> samples, Map<String, String> kafkaSettings) {
    Outcome withGyreOf(Outcome other) {
      Map<Side, List<Sample>> both = new EnumMap<>(Side.class);
      both.putAll(other.samples);
      both.putAll(samples);
      return new Outcome(row, both, kafkaSettings);
    }
  }

  Set<Side> sides() {
    return sides;
  }

  Outcome judge(Row row, Track track) throws IOException {
    Map<String, String> tuned = Map.of();
    if (sides.contains(Side.KAFKA)) {
      warmUp(row, track, Side.KAFKA, row.kafkaCandidates().get(0));
      tuned = sweep(row, track);
    }
    if (sides.contains(Side.GYRE)) {
      warmUp(row, track, Side.GYRE, row.gyreSettings(tuned));
    }
    Map<Side, List<Sample>> samples = new EnumMap<>(Side.class);
    int repeats = 0;
    for (int round = 0; round < rounds; round++) {
      for (Side side : sides) {
        Map<String, String> settings = side == Side.KAFKA ? tuned : row.gyreSettings(tuned);
        Sample sample = track.run(side, settings, Purpose.MEASUREMENT);
        for (; sample.disturbed(row) && repeats < MAX_REPEATS_PER_ROW; repeats++) {
          sample = track.run(side, settings, Purpose.MEASUREMENT);
        }
        samples.computeIfAbsent(side, unused -> new ArrayList<>()).add(sample);
      }
    }
    return new Outcome(row, samples, tuned);
  }

  private void warmUp(Row row, Track track, Side side, Map<String, String> settings)
      throws IOException {
    int most = Math.min(maxWarmUpRounds, row.maxWarmUpRounds());
    double best = 0;
    int flat = 0;
    for (int round = 0; round < most && flat < FLAT_ROUNDS_TO_BE_WARM; round++) {
      Sample sample = track.run(side, settings, Purpose.WARM_UP);
      double score = score(row, sample);
      flat = score > best * IMPROVEMENT ? 0 : flat + 1;
      best = Math.max(best, score);
      if (warmUpNanos.merge(side, sample.result().nanos(), Long::sum) < COLD_TIME.toNanos()) {
        flat = 0;
      }
    }
  }

  /** One short round is too noisy to choose by, so the best two meet again. */
  private static Map<String, String> sweep(Row row, Track track) throws IOException {
    List<Map<String, String>> finalists = row.kafkaCandidates();
    if (finalists.size() == 1) {
      return finalists.get(0);
    }
    if (finalists.size() > FINALISTS) {
      finalists = rank(row, track, finalists, Purpose.SCREENING).subList(0, FINALISTS);
    }
    return rank(row, track, finalists, Purpose.PLAY_OFF).get(0);
  }

  private static List<Map<String, String>> rank(
      Row row, Track track, List<Map<String, String>> candidates, Purpose purpose)
      throws IOException {
    record Tried(Map<String, String> settings, double score) {}
    List<Tried> tried = new ArrayList<>();
    for (Map<String, String> settings : candidates) {
      tried.add(new Tried(settings, score(row, track.run(Side.KAFKA, settings, purpose))));
    }
    tried.sort(Comparator.comparingDouble(Tried::score).reversed());
    return tried.stream().map(Tried::settings).toList();
  }

  private static double score(Row row, Sample sample) {
    Metric metric = row.metrics().get(0);
    return metric.score(metric.of(sample));
  }
}
