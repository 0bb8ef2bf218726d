package dev.gyre.cli.admin;

import static java.util.Objects.requireNonNull;

import dev.gyre.cli.rebalance.Resize;
import dev.gyre.cli.records.StartPosition;
import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.ConfirmOption;
import dev.gyre.cli.shell.JsonOption;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.cli.shell.Table;
import dev.gyre.client.Admin;
import dev.gyre.client.TopicDescription;
import dev.gyre.client.TopicPartition;
import dev.gyre.client.TopicSummary;
import dev.gyre.consumer.Position;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code gyre topic}. */
@Command(
    name = "topic",
    description = "Create, inspect, change, split, trim and delete topics.",
    subcommands = HotCommand.class,
    synopsisSubcommandLabel = "COMMAND")
public final class TopicCommand {
  private static final int CLUSTER_DEFAULT = 0;

  private final Shell shell;

  record Trim(int partition, long from, long to) {}

  public TopicCommand(Shell shell) {
    this.shell = shell;
  }

  @Command(description = "Create a topic.")
  void create(
      @Parameters(paramLabel = "NAME", description = "The topic.") String name,
      @Option(
              names = "--partitions",
              paramLabel = "N",
              description = "Default: the cluster's default-partitions, 12 unless set.")
          @Nullable Integer partitions,
      @Option(
              names = "--replicas",
              paramLabel = "N",
              description =
                  "Copies of each partition. Default: the cluster's default-replicas, 3 unless set.")
          @Nullable Integer replicas,
      @Option(
              names = "--elastic",
              description = "Let its partitions be split and merged, also by load.")
          boolean elastic,
      @Option(names = "--set", paramLabel = "K=V", description = "A topic setting.")
          @Nullable Map<String, String> settings,
      @Mixin ServerOption server) {
    int partitionCount = count(partitions, "--partitions");
    int replicaCount = count(replicas, "--replicas");
    var given = new TreeMap<String, String>(Objects.requireNonNullElse(settings, Map.of()));
    if (elastic && !given.computeIfAbsent("elastic", key -> "true").equals("true")) {
      throw CommandException.wrongCall(
          "--elastic contradicts the value of --set elastic. Give one of them.");
    }
    try (Admin admin = server.admin()) {
      admin.createTopic(name, partitionCount, replicaCount, given);
    }
    shell.note("Created topic " + name + ".");
  }

  @Command(description = "List the topics.")
  void list(@Mixin ServerOption server, @Mixin JsonOption json) {
    try (Admin admin = server.admin()) {
      List<TopicSummary> topics = admin.listTopics();
      var table = new Table("NAME", "PARTITIONS", "REPLICAS");
      topics.forEach(topic -> table.row(topic.name(), topic.partitions(), topic.replicas()));
      json.print(shell, Map.of("topics", topics), table::lines);
    }
  }

  @Command(description = "Show a topic's settings, and each partition's brokers and offsets.")
  void describe(
      @Parameters(paramLabel = "NAME", description = "The topic.") String name,
      @Option(names = "--all", description = "List every sealed partition too.") boolean all,
      @Mixin ServerOption server,
      @Mixin JsonOption json) {
    try (Admin admin = server.admin()) {
      TopicDescription topic = admin.describeTopic(name);
      json.print(shell, topic, () -> TopicText.of(topic, all));
    }
  }

  @Command(description = "Change a topic's partitions, its replica count, or some of its settings.")
  void alter(
      @Parameters(paramLabel = "NAME", description = "The topic.") String name,
      @Option(
              names = "--partitions",
              paramLabel = "N",
              description =
                  "Raise their number to this. Keys are remapped, and it cannot be undone.")
          @Nullable Integer partitions,
      @Option(
              names = "--replicas",
              paramLabel = "N",
              description = "Copies of each partition. It waits until they are made or given up.")
          @Nullable Integer replicas,
      @Option(names = "--no-wait", description = "Return once the new count is stored.")
          boolean noWait,
      @Option(names = "--set", paramLabel = "K=V", description = "A topic setting.")
          @Nullable Map<String, String> settings,
      @Mixin ServerOption server) {
    if (replicas == null && ((settings == null && partitions == null) || noWait)) {
      throw CommandException.wrongCall(
          noWait
              ? "--no-wait needs --replicas."
              : "Say what to change, with --partitions, --replicas or --set.");
    }
    int replicaCount = count(replicas, "--replicas");
    int partitionCount = count(partitions, "--partitions");
    Map<String, String> given = Objects.requireNonNullElse(settings, Map.of());
    try (Admin admin = server.admin()) {
      if (replicas != null) {
        new Resize(shell, admin, name, replicaCount).run(given, !noWait);
      } else if (settings != null) {
        admin.alterTopic(name, given);
        shell.note("Changed topic " + name + ".");
      }
      // Last, because it alone cannot be undone.
      if (partitions != null) {
        admin.addPartitions(name, partitionCount);
        shell.note(
            "Topic %s has %s partitions. Adding partitions remaps keys: a key's new records may go to another partition than its old ones, and be read before them."
                .formatted(name, partitionCount));
      }
    }
  }

  @Command(description = "Split a partition of an elastic topic, at the median of its traffic.")
  void split(
      @Parameters(paramLabel = "NAME", description = "The topic.") String name,
      @Parameters(paramLabel = "PARTITION", description = "The partition.") int partition,
      @Mixin ServerOption server) {
    try (Admin admin = server.admin()) {
      List<Integer> children = admin.splitPartition(name, partition);
      shell.note(
          "Split %s/%s into partitions %s and %s."
              .formatted(name, partition, children.get(0), children.get(1)));
    }
  }

  @Command(description = "Merge two partitions of an elastic topic whose keys are adjacent.")
  void merge(
      @Parameters(paramLabel = "NAME", description = "The topic.") String name,
      @Parameters(paramLabel = "PARTITION", description = "One partition.") int one,
      @Parameters(paramLabel = "PARTITION", description = "Its neighbour.") int other,
      @Mixin ServerOption server) {
    try (Admin admin = server.admin()) {
      int child = admin.mergePartitions(name, one, other);
      shell.note("Merged %s/%s and %1$s/%s into partition %s.".formatted(name, one, other, child));
    }
  }

  @Command(description = "Delete a topic's oldest records.")
  void trim(
      @Parameters(paramLabel = "NAME", description = "The topic.") String name,
      @Option(
              names = "--before",
              required = true,
              paramLabel = "WHERE",
              description =
                  "The first record to keep: latest for none, " + StartPosition.OFFSET_OR_TIME)
          String before,
      @Mixin PartitionsOption partitions,
      @Mixin ConfirmOption confirm,
      @Mixin ServerOption server,
      @Mixin JsonOption json)
      throws IOException {
    Position position = StartPosition.parse("--before", before);
    confirm.checkPossible(shell, "Trimming " + name);
    try (Admin admin = server.admin()) {
      // Settled before the question, so that what arrives meanwhile is kept.
      Map<TopicPartition, Long> old = admin.startOffsets(name, partitions.ids);
      var cuts = new TreeMap<>(partitions.offsetsAt(admin, name, position));
      old.forEach((partition, start) -> cuts.merge(partition, start, Math::max));
      long count = sum(cuts) - sum(old);
      if (count > 0) {
        confirm.beforeDeleting(
            shell,
            () -> admin.checkOffsets(cuts),
            "Delete up to %s of the records of %s?".formatted(count, name));
      }
      List<Trim> trims = new ArrayList<>();
      admin
          .deleteRecords(cuts)
          .forEach(
              (partition, start) ->
                  trims.add(
                      new Trim(partition.partition(), requireNonNull(old.get(partition)), start)));
      var table = new Table("PARTITION", "OLD-START", "NEW-START");
      trims.forEach(trim -> table.row(trim.partition, trim.from, trim.to));
      json.print(shell, Map.of("partitions", trims), table::lines);
    }
  }

  @Command(description = "Delete a topic and all its records.")
  void delete(
      @Parameters(paramLabel = "NAME", description = "The topic.") String name,
      @Mixin ConfirmOption confirm,
      @Mixin ServerOption server)
      throws IOException {
    confirm.checkPossible(shell, "Deleting " + name);
    try (Admin admin = server.admin()) {
      confirm.beforeDeleting(
          shell, () -> admin.describeTopic(name), "Delete topic " + name + " and all its records?");
      admin.deleteTopic(name);
    }
    shell.note("Deleted topic " + name + ".");
  }

  Shell shell() {
    return shell;
  }

  private static long sum(Map<TopicPartition, Long> offsets) {
    return offsets.values().stream().mapToLong(Long::longValue).sum();
  }

  private static int count(@Nullable Integer given, String option) {
    if (given == null) {
      return CLUSTER_DEFAULT;
    }
    CommandException.requireAtLeast(1, given, option);
    return given;
  }

  static String known(long value) {
    return value < 0 ? "" : Long.toString(value);
  }
}
