package dev.gyre.cli.records;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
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
  private static final Duration IDLE_POLL = Duration.ofSeconds(1);

  @Parameters(paramLabel = "TOPIC", description = "The topic.")
  String topic;

  @Option(
      names = "--from",
      paramLabel = "WHERE",
      description =
          "earliest (the default), latest, an offset, an age such as 10m, or a time such as 2026-01-31T12:00.")
  String from = "earliest";

  @Option(
      names = "--partition",
      paramLabel = "P",
      split = ",",
      description = "Read only these partitions.")
  int[] partitions = {};

  @Option(names = "--max", paramLabel = "N", description = "Stop after this many records.")
  long max = Long.MAX_VALUE;

  @Option(names = "--until-end", description = "Stop at the ends that the partitions have now.")
  boolean untilEnd;

  @Mixin FormatOptions format;

  @Option(names = "--json", description = "The same as --format json.")
  boolean json;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long a partition may be out of reach. Default: 2m.")
  Duration timeout = Duration.ofMinutes(2);

  @Mixin ServerOption server;

  private final Shell shell;

  public ConsumeCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public Integer call() throws IOException {
    CommandException.requireAtLeast(0, max, "--max");
    if (json) {
      format.format = FormatOptions.Format.JSON;
    }
    LinePrinter printer = format.printer(shell, new OutputBuffer(shell));
    try (Consumer<byte[], byte[]> consumer = connect()) {
      Ends ends = untilEnd ? new Ends(consumer) : null;
      try {
        copy(consumer, ends, printer);
      } finally {
        printer.flush();
      }
    }
    return ExitCode.OK;
  }

  private Consumer<byte[], byte[]> connect() {
    Consumer.Builder<byte[], byte[]> builder =
        Consumer.builder(server.addresses(), Serdes.bytes(), Serdes.bytes())
            .from(StartPosition.parse(from, Clock.system(ZoneId.systemDefault())));
    CommandException.checked(() -> builder.timeout(timeout));
    return (partitions.length == 0 ? builder.topics(topic) : builder.partitions(topic, partitions))
        .connect();
  }

  private void copy(Consumer<byte[], byte[]> consumer, @Nullable Ends ends, LinePrinter printer)
      throws IOException {
    CompletableFuture<Void> stop = shell.stopRequests().get();
    stop.thenRun(consumer::wakeup);
    long left = max;
    while (left > 0 && (ends == null || !ends.reached())) {
      if (stop.isDone()) {
        if (ends != null) {
          throw new CommandException("Told to stop before the end, so the output is not complete.");
        }
        return;
      }
      List<Message<byte[], byte[]>> messages = consumer.poll(Duration.ZERO);
      if (messages.isEmpty()) {
        printer.flush();
        messages = consumer.poll(IDLE_POLL);
      }
      for (Message<byte[], byte[]> message : messages) {
        if (left > 0 && (ends == null || ends.include(message))) {
          printer.print(message);
          left--;
        }
      }
    }
  }
}
