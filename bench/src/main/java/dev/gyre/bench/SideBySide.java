package dev.gyre.bench;

import static dev.gyre.cli.shell.CommandException.requireAtLeast;
import static java.util.Objects.requireNonNull;

import dev.gyre.bench.Referee.Outcome;
import dev.gyre.broker.settings.Units;
import dev.gyre.cli.shell.CommandException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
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
      description = "The most that a round writes, and the size of a topic to read. Default: 1GB.")
  long roundBytes = 1 << 30;

  @Option(
      names = "--profile",
      paramLabel = "DIR",
      description = "Record one more round of each row in Gyre's broker and client, with JFR.")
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
    List<Row> rows = rowNames.isEmpty() ? Row.ALL : rowNames.stream().map(this::row).toList();
    checkOptions();
    Path root = Path.of(System.getProperty("bench.root"));
    try (var workspace = new Workspace(data != null ? data : root.resolve(".build"))) {
      try {
        run(rows, root, workspace);
      } catch (IOException | CommandException e) {
        if (workspace.isClosed()) {
          throw new CommandException("Stopped before the end.", e);
        }
        throw e;
      }
    }
    return ExitCode.OK;
  }

  private void run(List<Row> rows, Path root, Workspace workspace) throws IOException {
    long start = System.nanoTime();
    Set<Side> sides = only == null ? EnumSet.allOf(Side.class) : EnumSet.of(only);
    var launcher =
        new Launcher(
            workspace,
            root,
            Path.of(System.getProperty("bench.kafka")),
            profiles == null ? List.of() : Profiler.JVM_OPTIONS);
    Map<Side, Contender> contenders = new EnumMap<>(Side.class);
    for (Side side : sides) {
      contenders.put(side, launcher.start(side));
    }
    var machine = new Machine(workspace, contenders.values());
    Profiler profiler =
        profiles == null
            ? null
            : new Profiler(workspace, requireNonNull(contenders.get(Side.GYRE)), profiles);
    var referee = new Referee(sides, rounds, maxWarmUpRounds);
    String hardware = machine.describe();

    List<Outcome> outcomes = new ArrayList<>();
    try {
      for (Row row : rows) {
        var track =
            new ProcessTrack(row, row.load(roundBytes, roundTime), contenders, machine, profiler);
        track.begin();
        outcomes.add(referee.judge(row, track));
        if (profiler != null) {
          track.run(Side.GYRE, row.gyreSettings(), Track.Purpose.PROFILE);
        }
        track.end();
      }
    } finally {
      // A failure in one row takes nothing from the rows before it.
      if (!outcomes.isEmpty()) {
        Report.lines(outcomes).forEach(System.out::println);
        printConditions(hardware, Duration.ofNanos(System.nanoTime() - start));
      }
    }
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
