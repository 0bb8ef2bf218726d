package dev.gyre.cli.bench;

import static dev.gyre.cli.shell.CommandException.requireAtLeast;

import dev.gyre.broker.settings.Units;
import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.protocol.Limits;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The mixin that says where a benchmark's records go, and how large they are. */
final class Target {
  private static final int DEFAULT_PARTITIONS = 12;

  @Option(
      names = "--size",
      paramLabel = "SIZE",
      description = "The size of each value, such as 1KB. Keys add 8 bytes. Default: 100.")
  String size = "100";

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description = "Of the scratch topic. Default: 12.")
  @Nullable Integer partitions;

  @Option(
      names = "--replicas",
      paramLabel = "N",
      description = "Of the scratch topic. Default: the cluster's.")
  @Nullable Integer replicas;

  @Option(
      names = "--topic",
      paramLabel = "NAME",
      description = "Write to this existing topic instead, and leave the records in it.")
  @Nullable String topic;

  @Mixin ServerOption server;

  int valueBytes(int least) {
    long bytes = Units.parseBytes(size);
    requireAtLeast(least, bytes, "--size");
    if (bytes > Limits.MAX_RECORD_BYTES) {
      throw CommandException.wrongCall(
          "--size can be %s at most, not %s."
              .formatted(Units.formatBytes(Limits.MAX_RECORD_BYTES), size));
    }
    return (int) bytes;
  }

  /** Runs and checks one round. A scratch topic is deleted however the round ends. */
  Result run(Shell shell, BiFunction<Driver, String, Round> workload) {
    if (topic != null && (partitions != null || replicas != null)) {
      throw CommandException.wrongCall(
          "--partitions and --replicas shape a scratch topic. Leave them out with --topic.");
    }
    requireAtLeast(1, partitions == null ? 1 : partitions, "--partitions");
    requireAtLeast(1, replicas == null ? 1 : replicas, "--replicas");
    try (Driver driver =
        new GyreDriver(server.addresses(), server.credentials(), /* futures= */ false)) {
      CompletableFuture<Void> stop = shell.stopRequests().get();
      if (topic != null) {
        return runUntil(stop, driver, topic, workload);
      }
      String scratch = "bench-" + UUID.randomUUID();
      driver.createTopic(
          scratch,
          partitions == null ? DEFAULT_PARTITIONS : partitions,
          replicas == null ? 0 : replicas);
      try (Cleanup deletion = () -> driver.deleteTopic(scratch)) {
        shell.note("Running on the scratch topic " + scratch + ".");
        return runUntil(stop, driver, scratch, workload);
      }
    }
  }

  private static Result runUntil(
      CompletableFuture<Void> stop,
      Driver driver,
      String topic,
      BiFunction<Driver, String, Round> workload) {
    var result =
        Background.start(
            "bench",
            () -> {
              try (Round round = workload.apply(driver, topic)) {
                Result measured = round.run();
                round.verify();
                return measured;
              }
            });
    stop.thenRun(
        () -> result.completeExceptionally(new CommandException("Stopped before the end.")));
    return Background.join(result);
  }

  /** As a resource, its failure cannot hide the one that ended the run. */
  private interface Cleanup extends AutoCloseable {
    @Override
    void close();
  }
}
