package dev.gyre.cli.records;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.client.Serdes;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.producer.Outgoing;
import dev.gyre.producer.Producer;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.GyreException;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code gyre produce}. */
@Command(
    name = "produce",
    description = "Store each line of the input as a record.",
    sortOptions = false)
public final class ProduceCommand implements Callable<Integer> {
  /** Enough to keep the brokers busy. Less in flight leaves less in doubt after a failure. */
  private static final long BUFFER_BYTES = 16 << 20;

  @Parameters(paramLabel = "TOPIC", description = "The topic.")
  String topic;

  @Option(names = "--file", paramLabel = "F", description = "Read this instead of standard input.")
  String file = "-";

  @Mixin FormatOptions format;

  @Option(
      names = "--compression",
      paramLabel = "none|lz4|zstd|gzip|snappy",
      description = "Default: none.")
  Compression compression = Compression.NONE;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long a record is retried. Default: 2m.")
  Duration timeout = Duration.ofMinutes(2);

  @Mixin ServerOption server;

  private final Shell shell;
  private final Outcome outcome = new Outcome();

  public ProduceCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public Integer call() throws IOException {
    LineParser parser = format.parser(shell, topic);
    Producer.Builder<byte[], byte[]> builder =
        Producer.builder(server.addresses(), Serdes.bytes(), Serdes.bytes())
            .credentials(server.credentials())
            .compression(compression)
            .bufferBytes(BUFFER_BYTES);
    CommandException.checked(() -> builder.deliveryTimeout(timeout));
    String problem = null;
    try (InputStream in = open()) {
      int maxLineBytes = parser.maxLineBytes(lookUpRecordLimit());
      try (Producer<byte[], byte[]> producer = builder.connect();
          var input =
              new StoppableInput(
                  in, CompletableFuture.anyOf(shell.stopRequests().get(), outcome.anyFailed()))) {
        if (file.equals("-") && shell.terminal().getAsBoolean()) {
          shell.note("Type one record a line. Ctrl-D ends.");
        }
        problem = send(new LineReader(input, maxLineBytes), parser, producer);
      }
    } catch (GyreException e) {
      String failure = outcome.describeFailure();
      throw failure == null ? e : new CommandException(failure, e);
    }
    if (problem != null) {
      throw new CommandException(problem);
    }
    shell.note(
        "Stored %s %s in %s."
            .formatted(outcome.sent(), outcome.sent() == 1 ? "record" : "records", topic));
    return ExitCode.OK;
  }

  /** Returns why it stopped early, in words that hold once the producer has closed cleanly. */
  private @Nullable String send(
      LineReader lines, LineParser parser, Producer<byte[], byte[]> producer) {
    try {
      while (!outcome.anyFailed().isDone() && lines.advance()) {
        Outgoing<byte[], byte[]> record = parser.parse(lines.buffer(), lines.start(), lines.end());
        if (record != null) {
          producer.send(record, outcome.track(lines.number()));
        }
      }
      return null;
    } catch (BadLine e) {
      return Outcome.stoppedAt(lines.number(), String.valueOf(e.getMessage()));
    } catch (StoppableInput.Stopped e) {
      return Outcome.stoppedAt(lines.number(), "Told to stop before the end of the input.");
    } catch (IOException e) {
      return Outcome.stoppedAt(lines.number(), "Cannot read it: " + e.getMessage() + ".");
    }
  }

  private InputStream open() {
    try {
      // Unlike a channel's stream, this one can tell how much a pipe holds.
      return file.equals("-") ? shell.in() : new FileInputStream(file);
    } catch (FileNotFoundException e) {
      throw new CommandException("Cannot read " + e.getMessage() + ".", e);
    }
  }

  /** Fails for an unknown topic before any input is read, unless the cluster creates it. */
  private int lookUpRecordLimit() {
    try (var link =
        ClusterLink.connect(
            Address.parseAll(server.addresses()), server.credentials(), "gyre-lookup")) {
      return link.retry(Deadline.after(timeout), () -> link.lookUp(topic, true))
          .topic()
          .maxRecordBytes();
    }
  }
}
