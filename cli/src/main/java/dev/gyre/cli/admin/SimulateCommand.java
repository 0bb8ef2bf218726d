package dev.gyre.cli.admin;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.JsonOption;
import dev.gyre.cli.shell.Table;
import dev.gyre.ring.Ring;
import dev.gyre.ring.Scenario;
import dev.gyre.ring.Simulation;
import dev.gyre.ring.Simulation.Result;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code gyre ring simulate}. */
@Command(
    name = "simulate",
    description =
        "Compare ways to place partitions when brokers join, leave or change weight. Needs no cluster.",
    sortOptions = false,
    showDefaultValues = true)
final class SimulateCommand implements Runnable {
  @Option(names = "--brokers", paramLabel = "N", description = "Brokers before the change.")
  int brokers = 3;

  @Option(
      names = "--to",
      paramLabel = "N",
      description = "Brokers after it. Default: one more, or as many with --weight.")
  @Nullable Integer to;

  @Option(
      names = "--weight",
      paramLabel = "BROKER=W",
      showDefaultValue = Visibility.NEVER,
      description = "A broker's weight after it; before, all have 1. Brokers are numbered from 1.")
  Map<Integer, Double> weights = new TreeMap<>();

  @Option(names = "--partitions", paramLabel = "N", description = "Partitions to place.")
  int partitions = 120;

  @Option(names = "--replicas", paramLabel = "N", description = "Copies of each partition.")
  int replicas = 1;

  @Option(names = "--vnodes", paramLabel = "N", description = "Points on the ring for each broker.")
  int vnodes = Ring.DEFAULT_VNODES;

  @Option(names = "--trials", paramLabel = "N", description = "Random clusters to average over.")
  int trials = 20;

  @Option(names = "--seed", paramLabel = "N", description = "The same seed gives the same result.")
  long seed = 1;

  @Mixin JsonOption json;
  @ParentCommand RingCommand ring;

  record Report(Scenario scenario, List<Result> results) {}

  @Override
  public void run() {
    ring.refuseMisplacedOptions();
    int after = to != null ? to : brokers + (weights.isEmpty() ? 1 : 0);
    Scenario scenario =
        CommandException.checked(
            () ->
                new Scenario(brokers, after, weights, partitions, replicas, vnodes, trials, seed));
    var report = new Report(scenario, Simulation.run(scenario));
    json.print(ring.shell(), report, () -> text(report));
  }

  private List<String> text(Report report) {
    var table = new Table("PLACEMENT", "BUSIEST", "MOVED");
    for (Result result : report.results()) {
      table.row(
          result.strategy().name().toLowerCase(Locale.ROOT).replace('_', '-'),
          times(result.busiestOverFair()),
          times(result.movedOverLeast()));
    }
    List<String> lines = new ArrayList<>();
    lines.add(
        "From %s to %s brokers. Partitions: %s. Replicas: %s. Trials: %s."
            .formatted(brokers, report.scenario().brokersAfter(), partitions, replicas, trials));
    report
        .scenario()
        .weights()
        .forEach(
            (broker, weight) ->
                lines.add(
                    "Broker %s gets weight %s."
                        .formatted(
                            broker,
                            BigDecimal.valueOf(weight).stripTrailingZeros().toPlainString())));
    lines.addAll(table.lines());
    lines.add("BUSIEST is the fullest broker over its fair share.");
    lines.add("MOVED is the replicas copied over those by which fair shares grow.");
    return lines;
  }

  private static String times(double ratio) {
    return String.format(Locale.ROOT, "%.2fx", ratio);
  }
}
