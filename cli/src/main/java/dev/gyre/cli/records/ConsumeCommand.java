package dev.gyre.cli.records;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.client.Admin;
import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.MissedRecords;
import dev.gyre.consumer.RecordsMissedException;
import dev.gyre.protocol.Groups;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code gyre consume}. */
@Command(
    name = "consume",
    description = "Print each record of a topic as a line, and wait for more.",
    sortOptions = false)
public final class ConsumeCommand implements Callable<Integer> {
  @Parameters(paramLabel = "TOPIC", description = "The topic.")
  String topic;

  @Option(
      names = "--group",
      paramLabel = "G",
      description = "Share the topic with this group's members, and go on where it left off.")
  @Nullable String group;

  @Option(
      names = "--from",
      paramLabel = "WHERE",
      description =
          "earliest (the default), latest, "
              + StartPosition.OFFSET_OR_TIME
              + " A group's own offsets come first.")
  String from = "earliest";

  @Option(
      names = "--partition",
      paramLabel = "P",
      split = ",",
      description = "Read only these partitions. It stops once all are sealed and read.")
  int[] partitions = {};

  @Option(names = "--max", paramLabel = "N", description = "Stop after this many records.")
  long max = Long.MAX_VALUE;

  @Option(names = "--until-end", description = "Stop at the ends that the partitions have now.")
  boolean untilEnd;

  @Option(
      names = "--skip-missed",
      description = "Go on, with a note, when records are deleted before they are read.")
  boolean skipMissed;

  @Mixin FormatOptions format;

  @Option(names = "--json", description = "The same as --format json.")
  boolean json;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long a partition may be out of reach. Default: 2m.")
  Duration timeout = Duration.ofMinutes(2);

  @Option(
      names = "--evict-after",
      paramLabel = "TIME",
      description =
          "How long the output may block before the group goes on without it. Default: 5m.")
  @Nullable Duration evictAfter;

  @Mixin ServerOption server;

  private final Shell shell;

  public ConsumeCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    CommandException.requireAtLeast(0, max, "--max");
    if (json) {
      format.format = FormatOptions.Format.JSON;
    }
    LinePrinter printer = format.printer(shell, new OutputBuffer(shell));
    Consumer.Builder<byte[], byte[]> builder = builder();
    try {
      if (group == null) {
        try (Consumer<byte[], byte[]> consumer = builder.connect()) {
          Ends ends = untilEnd ? new Ends(consumer.endOffsets()) : null;
          copier(printer).copy(consumer, ends, partitions.length > 0);
        }
      } else if (untilEnd) {
        copyToEnd(builder, group, printer);
      } else {
        copyAsMember(builder, copier(printer), null);
      }
    } catch (RecordsMissedException e) {
      throw new CommandException(describe(e.missed()) + " " + remedy(e.missed()), e);
    }
    return ExitCode.OK;
  }

  private Consumer.Builder<byte[], byte[]> builder() {
    Consumer.Builder<byte[], byte[]> builder =
        Consumer.builder(server.addresses(), Serdes.bytes(), Serdes.bytes())
            .credentials(server.credentials())
            .from(StartPosition.parse("--from", from));
    CommandException.checked(() -> builder.timeout(timeout));
    if (skipMissed) {
      builder.skipMissed(missed -> shell.note(describe(missed) + " Going on after them."));
    }
    if (group == null) {
      if (evictAfter != null) {
        throw CommandException.wrongCall("--evict-after needs --group.");
      }
      return partitions.length == 0 ? builder.topics(topic) : builder.partitions(topic, partitions);
    }
    if (partitions.length > 0) {
      throw CommandException.wrongCall(
          "--partition cannot go with --group, which gives each member its partitions.");
    }
    Duration patience = evictAfter;
    if (patience != null) {
      CommandException.checked(() -> builder.pollTimeout(patience));
    }
    return builder.group(Groups.checkName(group)).topics(topic);
  }

  private Copier copier(LinePrinter printer) {
    return new Copier(shell, printer, max, shell.stopRequests().get());
  }

  /**
   * It waits for the other members from outside the group. Inside, it would hold back partitions in
   * which another member has seen a later end, and the two could wait for each other for ever.
   */
  private void copyToEnd(Consumer.Builder<byte[], byte[]> builder, String name, LinePrinter printer)
      throws InterruptedException {
    try (Admin admin = server.admin(timeout)) {
      var goal = new GroupGoal(admin, name, topic);
      Copier copier = copier(printer);
      copyAsMember(builder, copier, goal);
      while (!copier.isFull()) {
        GroupGoal.State state = goal.check();
        if (state == GroupGoal.State.REACHED) {
          return;
        }
        copier.checkNotCutShort();
        Thread.sleep(Copier.IDLE_POLL.toMillis());
        if (state == GroupGoal.State.UNATTENDED) {
          copyAsMember(builder, copier, goal);
        }
      }
    }
  }

  private static void copyAsMember(
      Consumer.Builder<byte[], byte[]> builder, Copier copier, @Nullable GroupGoal goal) {
    try (Consumer<byte[], byte[]> consumer = builder.listener(copier).connect()) {
      copier.copyInGroup(consumer, goal);
    }
  }

  private static String describe(MissedRecords missed) {
    return "%s: %s deleted before being read, from offset %s up to %s."
        .formatted(
            missed.partition(),
            missed.count() == 1 ? "1 record was" : missed.count() + " records were",
            missed.position(),
            missed.start());
  }

  private String remedy(MissedRecords missed) {
    return group == null
        ? "Add --skip-missed to go on after such records, or lengthen the topic's retention."
        : "To go on after them, add --skip-missed, or use `gyre group seek` with --partition %s --to earliest."
            .formatted(missed.partition().partition());
  }
}
