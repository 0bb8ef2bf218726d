package dev.gyre.bench;

import static dev.gyre.cli.shell.CommandException.requireAtLeast;

import dev.gyre.bench.Referee.Outcome;
import dev.gyre.broker.settings.Units;
import dev.gyre.cli.shell.CommandException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code bench/run}, which passes the checkout and its copy of Kafka as system properties. */
@Command(
    name = "bench/run",
    description = "Run Gyre and Apache Kafka side by side, and print a Markdown table.",
    sortOptions = false)
public final class SideBySide implements Callable<Integer> {
  private static final Duration MAX_ROUND_TIME = Duration.ofHours(1);

  @Parameters(
      paramLabel = "ROW",
      completionCandidates = RowNames.class,
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  List<String> rowNames = new ArrayList<>();

  @Option(names = "--only", paramLabel = "gyre|kafka", description = "Run one system alone.")
  @Nullable Side only;

  @Option(names = "--rounds", paramLabel = "N", description = "Rounds that count. Default: 5.")
  int rounds = 5;

  @Option(
      names = "--warm-up",
      paramLabel = "N",
      description = "The most warm-up rounds for each system and row. Default: 15.")
  int maxWarmUpRounds = 15;

  @Option(
      names = "--round-time",
      paramLabel = "TIME",
      description = "How long a round sends or reads; twice that for latency. Default: 1.5s.")
  Duration roundTime = Duration.ofMillis(1500);

  @Option(
      names = "--round-size",
      paramLabel = "SIZE",
      description =
          "The most that a round writes, in all replicas, and the size of a topic or file to read. Default: 1GB.")
  long roundBytes = 1 << 30;

  @Option(
      names = "--profile",
      paramLabel = "DIR",
      description =
          "Record one more round in Gyre's brokers and client, with JFR. Only of the produce, consume and latency rows.")
  @Nullable Path profiles;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Where the run makes its temporary directory. Default: .build in the checkout.")
  @Nullable Path data;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final List<Outcome> outcomes = new ArrayList<>();
  private final List<CommandRace.Outcome> races = new ArrayList<>();

  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new SideBySide())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, Units::parseDuration)
        .registerConverter(long.class, Units::parseBytes)
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> {
              if (!(failure instanceof CommandException known)) {
                throw failure;
              }
              command.getErr().println("bench/run: " + known.getMessage());
              return known.isWrongCall() ? ExitCode.USAGE : ExitCode.SOFTWARE;
            });
  }

  @Override
  public Integer call() throws IOException {
    List<Row> rows = chooseRows();
    checkOptions();
    long start = System.nanoTime();
    Path root = Path.of(System.getProperty("bench.root"));
    Path parent = Files.createDirectories(data != null ? data : root.resolve(".build"));
    try {
      for (Setup setup : Setup.values()) {
        List<Row> own = rows.stream().filter(row -> row.setup() == setup).toList();
        if (!own.isEmpty()) {
          run(setup, own, root, parent);
        }
      }
    } finally {
      // A failure in one row takes nothing from the rows before it.
      if (!races.isEmpty()) {
        Report.commandLines(races).forEach(System.out::println);
      }
      if (!outcomes.isEmpty()) {
        Report.lines(outcomes).forEach(System.out::println);
      }
      if (!races.isEmpty() || !outcomes.isEmpty()) {
        printConditions(Machine.describe(parent), Duration.ofNanos(System.nanoTime() - start));
      }
    }
    return ExitCode.OK;
  }

  private void run(Setup setup, List<Row> rows, Path root, Path parent) throws IOException {
    try (var workspace = new Workspace(parent)) {
      var launcher =
          new Launcher(
              setup,
              workspace,
              root,
              Path.of(System.getProperty("bench.kafka")),
              profiles == null ? List.of() : Profiler.JVM_OPTIONS);
      try {
        if (setup == Setup.GYRE_ALONE) {
          var race = new CommandRace(workspace, launcher, roundBytes);
          for (Row row : rows) {
            races.add(race.run(row, rounds, maxWarmUpRounds));
          }
        } else if (setup == Setup.NO_SERVERS) {
          for (Row row : rows) {
            outcomes.addAll(new PlanRace(workspace, launcher).run(row, rounds));
          }
        } else {
          compare(rows, workspace, launcher);
        }
      } catch (IOException | RuntimeException e) {
        if (workspace.isClosed()) {
          throw new CommandException("Stopped before the end.", e);
        }
        throw e;
      }
    }
  }

  private void compare(List<Row> rows, Workspace workspace, Launcher launcher) throws IOException {
    Set<Side> sides = only == null ? EnumSet.allOf(Side.class) : EnumSet.of(only);
    if (!launcher.setup.hasKafka()) {
      sides.remove(Side.KAFKA);
    }
    // Gyre is the same in a tuned row as in the plain one, so its rounds serve both.
    if (only == null && rows.stream().allMatch(row -> sameFault(row).isPresent())) {
      sides.remove(Side.GYRE);
    }
    var heat = new Heat(workspace, launcher, new Referee(sides, rounds, maxWarmUpRounds), profiles);
    for (Row row : rows) {
      Outcome outcome = heat.run(row, roundBytes, roundTime);
      outcomes.add(sameFault(row).map(outcome::withGyreOf).orElse(outcome));
    }
  }

  private Optional<Outcome> sameFault(Row row) {
    return outcomes.stream()
        .filter(earlier -> row.work().isFault() && earlier.row().work() == row.work())
        .findFirst();
  }

  private List<Row> chooseRows() {
    List<Row> named = rowNames.stream().map(this::row).toList();
    Predicate<Row> possible = row -> only != Side.KAFKA || row.setup().hasKafka();
    if (!named.stream().allMatch(possible)) {
      throw CommandException.wrongCall(
          "The command rows, split, grow and plan run Gyre alone, which --only kafka leaves out.");
    }
    return Row.ALL.stream().filter(named.isEmpty() ? possible : named::contains).toList();
  }

  private void printConditions(String hardware, Duration took) {
    System.out.printf(
        """
        - Machine: %s.
        - %s %s, Kafka %s. Both clients: `%s`
        - Rounds: %d, each of %s or %s. The run took %s.
        """,
        hardware,
        System.getProperty("java.vm.name"),
        Runtime.version(),
        System.getProperty("bench.kafka.version"),
        String.join(" ", Launcher.CLIENT_OPTIONS),
        rounds,
        Units.formatDuration(roundTime),
        Units.formatBytes(roundBytes),
        Units.formatDuration(took));
    Map<String, String> overrides = new HashMap<>(System.getenv());
    overrides.keySet().removeIf(name -> !name.matches("GYRE_(CFG_.*|JAVA_OPTS)"));
    if (!overrides.isEmpty()) {
      System.out.println("- Gyre ran with `" + Report.text(overrides) + "`, not its defaults.");
    }
  }

  private void checkOptions() {
    requireAtLeast(1, rounds, "--rounds");
    requireAtLeast(0, maxWarmUpRounds, "--warm-up");
    requireAtLeast(1, roundBytes, "--round-size");
    if (roundTime.isZero() || roundTime.compareTo(MAX_ROUND_TIME) > 0) {
      throw CommandException.wrongCall("--round-time must be from 1ms to 1h.");
    }
    if (roundBytes > Machine.MAX_DATA_BYTES / 2) {
      throw CommandException.wrongCall(
          "--round-size can be %s at most, because a scratch file is twice as large."
              .formatted(Units.formatBytes(Machine.MAX_DATA_BYTES / 2)));
    }
    if (profiles != null && only == Side.KAFKA) {
      throw CommandException.wrongCall("--profile records Gyre, which --only kafka leaves out.");
    }
  }

  private Row row(String name) {
    return Row.ALL.stream()
        .filter(row -> row.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                CommandException.wrongCall(
                    "There is no row %s. Choose from %s."
                        .formatted(name, String.join(", ", new RowNames()))));
  }

  static final class RowNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Row.ALL.stream().map(Row::name).iterator();
    }
  }
}
