package dev.gyre.cli.records;

import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.store.Identity;
import dev.gyre.broker.store.StoreInspector;
import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.JsonOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.cli.shell.Table;
import dev.gyre.consumer.Message;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code gyre log}. */
@Command(
    name = "log",
    description = "Read a broker's data directory, without changing it.",
    synopsisSubcommandLabel = "COMMAND")
public final class LogCommand {
  private final Shell shell;

  /** The mixin that says what to read. */
  static final class Selection {
    @Parameters(paramLabel = "DIR", description = "A broker's data directory.")
    Path directory;

    @Option(names = "--topic", paramLabel = "T", description = "Read only this topic.")
    @Nullable String topic;

    @Option(names = "--partition", paramLabel = "P", description = "Read only this partition.")
    @Nullable Integer partition;

    boolean includes(CopyName copy) {
      return (topic == null || topic.equals(copy.topic()))
          && (partition == null || partition == copy.partition().partition());
    }
  }

  record Summary(
      String topic, int partition, long records, long bytes, long endOffset, int lastEpoch) {
    Summary plus(RecordBatch batch) {
      return new Summary(
          topic,
          partition,
          records + batch.recordCount(),
          bytes + batch.sizeInBytes(),
          batch.endOffset(),
          batch.leaderEpoch());
    }
  }

  record Damage(String file, String problem) {}

  record Report(boolean sound, int broker, List<Summary> partitions, List<Damage> damage) {}

  public LogCommand(Shell shell) {
    this.shell = shell;
  }

  @Command(description = "Check every batch's checksum, records and offsets. Exit 1 on any damage.")
  int verify(@Mixin Selection selection, @Mixin JsonOption json) throws IOException {
    Report report = inspect(selection, (copy, batch) -> {});
    json.print(shell, report, () -> text(report));
    return report.sound ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  @Command(
      description =
          "Print every readable record as a line of JSON, which `gyre produce --format json` takes. Exit 1 on any damage.")
  int dump(
      @Mixin Selection selection,
      @Option(names = "--json", description = "Implied.") boolean unusedJson)
      throws IOException {
    var printer = new JsonLinePrinter(new OutputBuffer(shell));
    var records = new RecordCursor();
    Report report = inspect(selection, (copy, batch) -> print(copy, batch, records, printer));
    printer.flush();
    report.damage.forEach(damage -> shell.note(damage.file + ": " + damage.problem));
    return report.sound ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private static void print(
      CopyName copy, RecordBatch batch, RecordCursor records, LinePrinter printer) {
    try {
      for (records.open(batch); records.next(); ) {
        printer.print(
            new Message<>(
                copy.topic(),
                copy.partition().partition(),
                records.offset(),
                records.timestamp(),
                records.key(),
                records.value(),
                records.headers()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Report inspect(Selection selection, BiConsumer<CopyName, RecordBatch> batches)
      throws IOException {
    var summaries = new LinkedHashMap<CopyName, Summary>();
    var damages = new ArrayList<Damage>();
    Identity identity =
        StoreInspector.inspect(
            selection.directory,
            new StoreInspector.Visitor() {
              @Override
              public boolean wants(CopyName copy) {
                if (selection.includes(copy)) {
                  summaries.put(
                      copy, new Summary(copy.topic(), copy.partition().partition(), 0, 0, 0, -1));
                }
                return selection.includes(copy);
              }

              @Override
              public void batch(CopyName copy, RecordBatch batch) {
                summaries.computeIfPresent(copy, (same, summary) -> summary.plus(batch));
                batches.accept(copy, batch);
              }

              @Override
              public void damage(Path file, String problem) {
                damages.add(new Damage(file.toString(), problem));
              }
            });
    if (summaries.isEmpty() && (selection.topic != null || selection.partition != null)) {
      throw new CommandException(
          "Broker "
              + identity.brokerId()
              + " holds no such partition. `gyre log verify` alone lists what it holds.");
    }
    Comparator<Summary> byName =
        Comparator.comparing(Summary::topic).thenComparingInt(Summary::partition);
    return new Report(
        damages.isEmpty(),
        identity.brokerId(),
        summaries.values().stream().sorted(byName).toList(),
        damages);
  }

  private static List<String> text(Report report) {
    var table = new Table("TOPIC", "PARTITION", "RECORDS", "BYTES", "END", "EPOCH");
    report.partitions.forEach(
        p -> table.row(p.topic, p.partition, p.records, p.bytes, p.endOffset, p.lastEpoch));
    var lines = new ArrayList<>(table.lines());
    report.damage.forEach(damage -> lines.add(damage.file + ": " + damage.problem));
    lines.add(report.sound ? "sound: all that was read is whole." : "damaged: see above.");
    return lines;
  }
}
