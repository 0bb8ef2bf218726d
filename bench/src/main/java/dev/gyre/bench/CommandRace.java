package dev.gyre.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gyre.cli.bench.Driver;
import dev.gyre.cli.bench.GyreDriver;
import dev.gyre.cli.bench.Load;
import dev.gyre.cli.bench.Result;
import dev.gyre.cli.shell.CommandException;
import dev.gyre.client.Credentials;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Times {@code gyre produce} or {@code gyre consume} beside a {@link BareClient}, each from the
 * start of its process to the exit.
 */
final class CommandRace {
  /** The clients are cold by design, and this much warms the broker. */
  private static final int MAX_WARM_UP_ROUNDS = 2;

  private static final String TOPIC = "lines";
  private static final String SEPARATOR = "--key-separator=" + TextRecords.SEPARATOR;

  /** The rounds that count. */
  record Outcome(Row row, List<Sample> command, List<Sample> bare) {}

  private final Workspace workspace;
  private final Launcher launcher;
  private final String servers;
  private final Machine machine;
  private final long records;
  private final long bytes;
  private final Path file;
  private final long checksum;

  CommandRace(Workspace workspace, Launcher launcher, long roundBytes) throws IOException {
    this.workspace = workspace;
    this.launcher = launcher;
    Cluster cluster = launcher.startServers(Side.GYRE);
    servers = cluster.addresses;
    machine = new Machine(workspace, cluster::cpu, 1);
    records = Math.max(1, roundBytes / Load.recordBytes(TextRecords.VALUE_BYTES));
    bytes = records * Load.recordBytes(TextRecords.VALUE_BYTES);
    file = workspace.newFile("lines.txt");
    new TextRecords().write(file, records);
    checksum = checksum(Files.newBufferedReader(file, ISO_8859_1));
  }

  Outcome run(Row row, int rounds, int maxWarmUpRounds) throws IOException {
    var outcome = new Outcome(row, new ArrayList<>(), new ArrayList<>());
    boolean writes = row.work() == Row.Work.PRODUCE;
    try (Driver driver = new GyreDriver(servers, Credentials.none(), /* futures= */ false)) {
      if (!writes) {
        fill(driver, row, produceCommand());
      }
      for (int round = -Math.min(maxWarmUpRounds, MAX_WARM_UP_ROUNDS); round < rounds; round++) {
        Result bare = writes ? fill(driver, row, bare("produce")) : time(bare("consume"));
        if (writes) {
          driver.deleteTopic(TOPIC);
        }
        Result command = writes ? fill(driver, row, produceCommand()) : time(consumeCommand());
        if (writes && round < rounds - 1) {
          driver.deleteTopic(TOPIC);
        }
        if (round >= 0) {
          outcome.bare().add(Sample.of(bare));
          outcome.command().add(Sample.of(command));
        }
        Metric metric = row.metrics().get(0);
        System.err.printf(
            "%s, %s: command %s, program %s%n",
            row.name(),
            round < 0 ? "warm-up" : "measurement",
            metric.text(Sample.of(command)),
            metric.text(Sample.of(bare)));
      }
      checkLines();
      driver.deleteTopic(TOPIC);
    }
    return outcome;
  }

  private Result fill(Driver driver, Row row, ProcessBuilder producer) throws IOException {
    driver.createTopic(TOPIC, row.partitions(), row.replicas());
    machine.settle();
    machine.checkRoom(bytes);
    machine.warmPageCache(2 * bytes);
    Result result = time(producer);
    long stored = driver.endOffsets(TOPIC).stream().mapToLong(Long::longValue).sum();
    if (stored != records) {
      throw new CommandException("%d records were sent, and %d stored.".formatted(records, stored));
    }
    return result;
  }

  private Result time(ProcessBuilder client) throws IOException {
    long start = System.nanoTime();
    workspace.startPiped("client", client.redirectOutput(Redirect.DISCARD)).finish();
    return new Result(records, bytes, System.nanoTime() - start, null);
  }

  /** What the one command has stored, the other must print. */
  private void checkLines() throws IOException {
    Child consumer = workspace.startPiped("client", consumeCommand());
    long printed = checksum(consumer.process().inputReader(ISO_8859_1));
    consumer.finish();
    if (printed != checksum) {
      throw new CommandException("gyre consume did not print the lines that gyre produce read.");
    }
  }

  private ProcessBuilder produceCommand() {
    return launcher.gyre(
        "produce", TOPIC, "--server", servers, SEPARATOR, "--file", file.toString());
  }

  private ProcessBuilder consumeCommand() {
    return launcher.gyre("consume", TOPIC, "--server", servers, SEPARATOR, "--until-end");
  }

  private ProcessBuilder bare(String verb) {
    return launcher.inPlaceOfGyre(BareClient.class, verb, TOPIC, servers, Long.toString(records));
  }

  /** Of the lines, whatever their order. */
  private static long checksum(BufferedReader text) throws IOException {
    try (text) {
      return text.lines().mapToLong(line -> (long) line.hashCode() * line.hashCode()).sum();
    }
  }
}
