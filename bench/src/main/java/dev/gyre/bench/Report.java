package dev.gyre.bench;

import dev.gyre.bench.Referee.Outcome;
import dev.gyre.bench.Track.Purpose;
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
      double[] sorted = samples.stream().mapToDouble(metric::of).sorted().toArray();
      int last = sorted.length - 1;
      return new Spread((sorted[last / 2] + sorted[(last + 1) / 2]) / 2, sorted[0], sorted[last]);
    }

    boolean keeps(Metric.Limit limit) {
      return (limit.inEveryRound() ? max : median) <= limit.value();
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
    List<Outcome> loads =
        outcomes.stream().filter(each -> each.row().work().isCostedByBytes()).toList();
    if (!loads.isEmpty()) {
      lines.add(
          "| CPU seconds per GB | Gyre client | Gyre servers | Kafka client | Kafka servers |");
      lines.add("|---|---|---|---|---|");
      loads.forEach(outcome -> lines.add(cpu(outcome)));
      lines.add("");
    }
    for (Outcome outcome : outcomes) {
      String row = outcome.row().name();
      if (!outcome.kafkaSettings().isEmpty()) {
        lines.add(kafkaSettings(outcome));
      }
      for (Side side : Side.values()) {
        long disturbed =
            samples(outcome, side).stream()
                .filter(sample -> sample.disturbed(outcome.row()))
                .count();
        if (disturbed > 0) {
          lines.add(
              "- The other system was busy during %d of %s's rounds of %s."
                  .formatted(disturbed, side.title, row));
        }
      }
    }
    if (outcomes.stream().anyMatch(outcome -> outcome.row().work() == Row.Work.FREEZE)) {
      lines.add(timeouts());
    }
    return lines;
  }

  static List<String> commandLines(List<CommandRace.Outcome> outcomes) {
    List<String> lines = new ArrayList<>();
    lines.add("| Row | Command: median (range) | Bare client: median (range) | Ratio |");
    lines.add("|---|---|---|---|");
    for (CommandRace.Outcome outcome : outcomes) {
      Metric metric = outcome.row().metrics().get(0);
      lines.add(
          tableRow(
              outcome.row().name(),
              figure(outcome.command(), metric),
              figure(outcome.bare(), metric),
              ratio(metric, advantage(outcome.command(), outcome.bare(), metric))));
    }
    lines.add("");
    return lines;
  }

  /** Tells standard error of one round. */
  static void tell(
      Row row, Side side, Purpose purpose, Sample sample, Map<String, String> settings) {
    System.err.printf(
        "%s, %s, %s: %s%s %s%n",
        row.name(),
        side.title,
        purpose,
        row.metrics().stream()
            .map(metric -> (metric.label() + " " + metric.text(sample)).strip())
            .collect(Collectors.joining(", ")),
        sample.disturbed(row) ? " (disturbed)" : "",
        purpose == Purpose.SCREENING || purpose == Purpose.PLAY_OFF ? text(settings) : "");
  }

  /** Three significant digits, which is more than rounds agree on. */
  static String number(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  static String text(Map<String, String> settings) {
    return new TreeMap<>(settings)
        .entrySet().stream().map(Object::toString).collect(Collectors.joining(" "));
  }

  private static String kafkaSettings(Outcome outcome) {
    Row row = outcome.row();
    String client = text(outcome.kafkaSettings());
    if (row.work() == Row.Work.MEMBER_JOIN) {
      return "- In %s, Kafka's clients have `%s`, and its broker `%s`."
          .formatted(row.name(), client, text(KafkaServer.timeouts(row.setup())));
    }
    if (!row.work().isFault()) {
      return "- Kafka's best for %s: `%s`".formatted(row.name(), client);
    }
    Map<String, String> timeouts = KafkaServer.timeouts(row.setup());
    return "- In %s, Kafka's producer has `%s`, and its brokers %s."
        .formatted(
            row.name(),
            client,
            timeouts.isEmpty() ? "their default timeouts" : "`" + text(timeouts) + "`");
  }

  private static String timeouts() {
    return "- A freeze lasts until a timeout. By default Gyre gives up on a silent broker after 6 s"
        + " (`session-timeout`), also in the tuned rows. By default Kafka's controller does after 9 s"
        + " (`broker.session.timeout.ms`), and its producer after 30 s (`request.timeout.ms`).";
  }

  private static String figures(Outcome outcome, Metric metric) {
    List<Sample> gyre = samples(outcome, Side.GYRE);
    List<Sample> kafka = samples(outcome, Side.KAFKA);
    boolean both = !gyre.isEmpty() && !kafka.isEmpty();
    List<String> targets = new ArrayList<>();
    if (metric.target() > 0) {
      targets.add(ratio(metric, metric.target()));
    }
    Metric.Limit limit = metric.limit();
    if (limit != null) {
      String bound = limit.inEveryRound() ? "never over" : "at most";
      targets.add("%s %d %s".formatted(bound, limit.value(), metric.unit()));
    }
    String met = NONE;
    if (metric.target() > 0 ? both : limit != null && !gyre.isEmpty()) {
      boolean ahead = metric.target() == 0 || advantage(gyre, kafka, metric) >= metric.target();
      boolean within = limit == null || Spread.of(gyre, metric).keeps(limit);
      met = ahead && within ? "yes" : "no";
    }
    return tableRow(
        (outcome.row().name() + " " + metric.label()).strip(),
        figure(gyre, metric),
        figure(kafka, metric),
        both ? ratio(metric, advantage(gyre, kafka, metric)) : NONE,
        targets.isEmpty() ? NONE : String.join(", ", targets),
        met);
  }

  /** How many times better the first median is. */
  private static double advantage(List<Sample> first, List<Sample> second, Metric metric) {
    return metric.score(Spread.of(first, metric).median())
        / metric.score(Spread.of(second, metric).median());
  }

  /** Gyre's figure over Kafka's. */
  private static String ratio(Metric metric, double advantage) {
    if (!Double.isFinite(advantage)) {
      // A round can be shorter than the ticks that CPU time is counted in.
      return NONE;
    }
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
