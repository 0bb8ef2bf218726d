package dev.gyre.cli.bench;

import static dev.gyre.cli.shell.CommandException.requireAtLeast;
import static java.util.Objects.requireNonNull;

import dev.gyre.cli.shell.JsonOption;
import dev.gyre.cli.shell.Shell;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code gyre bench}. */
@Command(
    name = "bench",
    description = "Measure a running cluster, on a scratch topic.",
    synopsisSubcommandLabel = "COMMAND")
public final class BenchCommand {
  private static final String RECORDS_HELP = "How many records. Default: 1 GB of them.";
  private static final long DEFAULT_BYTES = 1_000_000_000;

  /** As far as a {@code long} counts nanoseconds is further than anyone waits. */
  private static final Duration LONGEST = Duration.ofNanos(Long.MAX_VALUE);

  private final Shell shell;

  public BenchCommand(Shell shell) {
    this.shell = shell;
  }

  @Command(description = "Send records as fast as possible, then read them back to check them.")
  void produce(
      @Option(names = "--records", paramLabel = "N", description = RECORDS_HELP)
          @Nullable Long records,
      @Mixin Target target,
      @Mixin JsonOption json) {
    var load = new Load(target.valueBytes(1), count(records, target), Load.NO_TIME_LIMIT, 0);
    Result result = target.run(shell, (driver, topic) -> new ProduceRound(driver, topic, load));
    printThroughput("Produced", result, json);
  }

  @Command(description = "Write records, then read and check them as fast as possible.")
  void consume(
      @Option(names = "--records", paramLabel = "N", description = RECORDS_HELP)
          @Nullable Long records,
      @Mixin Target target,
      @Mixin JsonOption json) {
    var onePass = new Load(target.valueBytes(1), count(records, target), 0, 0);
    Result result =
        target.run(
            shell,
            (driver, topic) ->
                new ConsumeRound(driver, Written.fill(driver, topic, onePass), onePass));
    printThroughput("Consumed", result, json);
  }

  @Command(description = "Send at a steady rate, and time each record until a consumer has it.")
  void latency(
      @Option(
              names = "--rate",
              paramLabel = "N",
              defaultValue = "10000",
              description = "Records a second. Default: 10000.")
          int rate,
      @Option(
              names = "--time",
              paramLabel = "TIME",
              defaultValue = "10s",
              description = "How long to send. Default: 10s.")
          Duration time,
      @Mixin Target target,
      @Mixin JsonOption json) {
    requireAtLeast(1, rate, "--rate");
    requireAtLeast(1, time.toMillis(), "--time, in milliseconds,");
    long nanos = (time.compareTo(LONGEST) < 0 ? time : LONGEST).toNanos();
    var load =
        new Load(target.valueBytes(LatencyRound.MIN_VALUE_BYTES), Long.MAX_VALUE, nanos, rate);
    Result result = target.run(shell, (driver, topic) -> new LatencyRound(driver, topic, load));
    Result.Latency millis = requireNonNull(result.latency());
    Map<String, Object> fields = fields(result);
    fields.put("latencyMillis", millis);
    String text =
        String.format(
            Locale.ROOT,
            "Send to receive, %,d records at %,.0f/s: p50 %.2f ms, p99 %.2f ms, p99.9 %.2f ms,"
                + " max %.2f ms",
            result.records(),
            result.recordsPerSecond(),
            millis.p50(),
            millis.p99(),
            millis.p999(),
            millis.max());
    json.print(shell, fields, () -> List.of(text));
  }

  private static long count(@Nullable Long given, Target target) {
    long records = given != null ? given : DEFAULT_BYTES / Load.recordBytes(target.valueBytes(1));
    requireAtLeast(1, records, "--records");
    return records;
  }

  private void printThroughput(String verb, Result result, JsonOption json) {
    String text =
        String.format(
            Locale.ROOT,
            "%s %,d records in %.2f s: %,.0f records/s, %,.1f MB/s",
            verb,
            result.records(),
            result.nanos() / 1e9,
            result.recordsPerSecond(),
            result.megabytesPerSecond());
    json.print(shell, fields(result), () -> List.of(text));
  }

  private static Map<String, Object> fields(Result result) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("records", result.records());
    fields.put("bytes", result.bytes());
    fields.put("seconds", result.nanos() / 1e9);
    fields.put("recordsPerSecond", result.recordsPerSecond());
    fields.put("megabytesPerSecond", result.megabytesPerSecond());
    return fields;
  }
}
