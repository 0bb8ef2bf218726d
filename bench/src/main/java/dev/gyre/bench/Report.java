package dev.gyre.bench;

import dev.gyre.bench.Referee.Outcome;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Writes outcomes as Markdown. */
final class Report {
  private static final String NONE = "-";

  private Report() {}

  /** The middle and the extremes of some rounds. */
  record Spread(double median, double min, double max) {
    static Spread of(List<Sample> samples, Metric metric) {
      double[] sorted = samples.stream().mapToDouble(s -> metric.of(s.result())).sorted().toArray();
      int last = sorted.length - 1;
      return new Spread((sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[0], sorted[last]);
    }
  }

  static List<String> lines(List<Outcome> outcomes) {
    List<String> lines = new ArrayList<>();
    lines.add("| Row | Gyre: median (range) | Kafka: median (range) | Ratio | Target | Met |");
    lines.add("|---|---|---|---|---|---|");
    for (Outcome outcome : outcomes) {
      outcome.row().metrics().forEach(metric -> lines.add(figures(outcome, metric)));
    }
    lines.add("");
    lines.add("| CPU seconds per GB | Gyre client | Gyre servers | Kafka client | Kafka server |");
    lines.add("|---|---|---|---|---|");
    outcomes.forEach(outcome -> lines.add(cpu(outcome)));
    lines.add("");
    for (Outcome outcome : outcomes) {
      String row = outcome.row().name();
      if (!outcome.kafkaSettings().isEmpty()) {
        lines.add("- Kafka's best for %s: `%s`".formatted(row, text(outcome.kafkaSettings())));
      }
      for (Side side : Side.values()) {
        long disturbed = samples(outcome, side).stream().filter(Sample::disturbed).count();
        if (disturbed > 0) {
          lines.add(
              "- The other system was busy during %d of %s's rounds of %s."
                  .formatted(disturbed, side.title, row));
        }
      }
    }
    return lines;
  }

  /** Three significant digits, which is more than rounds agree on. */
  static String number(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  static String text(Map<String, String> settings) {
    return new TreeMap<>(settings)
        .entrySet().stream().map(Object::toString).collect(Collectors.joining(" "));
  }

  private static String figures(Outcome outcome, Metric metric) {
    List<Sample> gyre = samples(outcome, Side.GYRE);
    List<Sample> kafka = samples(outcome, Side.KAFKA);
    String ratio = NONE;
    String met = NONE;
    if (!gyre.isEmpty() && !kafka.isEmpty()) {
      double advantage =
          metric.score(Spread.of(gyre, metric).median())
              / metric.score(Spread.of(kafka, metric).median());
      ratio = ratio(metric, advantage);
      met = advantage >= metric.target() ? "yes" : "no";
    }
    return tableRow(
        (outcome.row().name() + " " + metric.label()).strip(),
        figure(gyre, metric),
        figure(kafka, metric),
        ratio,
        ratio(metric, metric.target()),
        met);
  }

  /** Gyre's figure over Kafka's. */
  private static String ratio(Metric metric, double advantage) {
    return metric.lessIsBetter() ? "1/" + number(advantage) : number(advantage) + "x";
  }

  private static String figure(List<Sample> samples, Metric metric) {
    if (samples.isEmpty()) {
      return NONE;
    }
    Spread spread = Spread.of(samples, metric);
    return "%s %s (%s to %s)"
        .formatted(
            number(spread.median()), metric.unit(), number(spread.min()), number(spread.max()));
  }

  private static String cpu(Outcome outcome) {
    List<Sample> gyre = samples(outcome, Side.GYRE);
    List<Sample> kafka = samples(outcome, Side.KAFKA);
    return tableRow(
        outcome.row().name(),
        secondsPerGigabyte(gyre, Sample::clientCpu),
        secondsPerGigabyte(gyre, Sample::serverCpu),
        secondsPerGigabyte(kafka, Sample::clientCpu),
        secondsPerGigabyte(kafka, Sample::serverCpu));
  }

  private static String secondsPerGigabyte(List<Sample> samples, Function<Sample, Duration> cpu) {
    double nanos = samples.stream().map(cpu).mapToLong(Duration::toNanos).sum();
    long bytes = samples.stream().mapToLong(sample -> sample.result().bytes()).sum();
    return samples.isEmpty() ? NONE : number(nanos / bytes);
  }

  private static List<Sample> samples(Outcome outcome, Side side) {
    return outcome.samples().getOrDefault(side, List.of());
  }

  private static String tableRow(String... cells) {
    return "| " + String.join(" | ", cells) + " |";
  }
}
