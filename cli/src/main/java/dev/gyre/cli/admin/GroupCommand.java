package dev.gyre.cli.admin;

import dev.gyre.cli.records.StartPosition;
import dev.gyre.cli.shell.ConfirmOption;
import dev.gyre.cli.shell.JsonOption;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.cli.shell.Table;
import dev.gyre.client.Admin;
import dev.gyre.client.GroupDescription;
import dev.gyre.client.GroupDescription.Partition;
import dev.gyre.client.GroupSummary;
import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Cut;
import dev.gyre.consumer.Position;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code gyre group}. */
@Command(
    name = "group",
    description = "Inspect, move and delete consumer groups.",
    synopsisSubcommandLabel = "COMMAND")
public final class GroupCommand {
  private final Shell shell;

  record Jump(String topic, int partition, long from, long to) {}

  record Seek(String group, boolean dryRun, List<Jump> partitions) {}

  public GroupCommand(Shell shell) {
    this.shell = shell;
  }

  @Command(description = "List the groups.")
  void list(@Mixin ServerOption server, @Mixin JsonOption json) {
    try (Admin admin = server.admin()) {
      List<GroupSummary> groups = admin.listGroups();
      var table = new Table("NAME", "MEMBERS");
      groups.forEach(group -> table.row(group.name(), group.members()));
      json.print(shell, Map.of("groups", groups), table::lines);
    }
  }

  @Command(description = "Show a group's members, and its offset and lag in each partition.")
  void describe(
      @Parameters(paramLabel = "GROUP", description = "The group.") String name,
      @Mixin ServerOption server,
      @Mixin JsonOption json) {
    try (Admin admin = server.admin()) {
      GroupDescription group = admin.describeGroup(name);
      json.print(shell, group, () -> GroupText.of(group));
    }
  }

  @Command(description = "Set where a group goes on in a topic. Its members must have stopped.")
  void seek(
      @Parameters(paramLabel = "GROUP", description = "The group. It is created if need be.")
          String name,
      @Option(names = "--topic", required = true, paramLabel = "T", description = "The topic.")
          String topic,
      @Option(
              names = "--to",
              required = true,
              paramLabel = "WHERE",
              description =
                  "earliest, latest, "
                      + StartPosition.OFFSET_OR_TIME
                      + " Going back into a sealed partition takes its descendants to their first records.")
          String to,
      @Mixin PartitionsOption partitions,
      @Option(names = "--dry-run", description = "Show the new offsets, and change nothing.")
          boolean dryRun,
      @Mixin ServerOption server,
      @Mixin JsonOption json) {
    Position position = StartPosition.parse("--to", to);
    try (Admin admin = server.admin()) {
      Optional<GroupDescription> before = describeIfKnown(admin, name);
      List<Partition> places = before.map(GroupDescription::partitions).orElse(List.of());
      Map<TopicPartition, Long> offsets =
          Cut.find(
              server.addresses(), server.credentials(), topic, partitions.ids, position, places);
      if (dryRun) {
        admin.checkOffsets(offsets);
      } else {
        admin.seekGroup(name, offsets);
      }
      var seek = new Seek(name, dryRun, jumps(places, offsets));
      json.print(shell, seek, () -> text(seek));
      if (!dryRun) {
        shell.note((before.isPresent() ? "Moved group " : "Created group ") + name + ".");
      } else if (places.stream().anyMatch(p -> p.topic().equals(topic) && p.owner() != null)) {
        shell.note("Nothing was changed. The members that read " + topic + " have to stop first.");
      } else {
        shell.note("Nothing was changed.");
      }
    }
  }

  @Command(description = "Delete a group that has no members, with its offsets.")
  void delete(
      @Parameters(paramLabel = "GROUP", description = "The group.") String name,
      @Mixin ConfirmOption confirm,
      @Mixin ServerOption server)
      throws IOException {
    confirm.checkPossible(shell, "Deleting " + name);
    try (Admin admin = server.admin()) {
      confirm.beforeDeleting(
          shell, () -> admin.describeGroup(name), "Delete group " + name + " and all its offsets?");
      admin.deleteGroup(name);
    }
    shell.note("Deleted group " + name + ".");
  }

  private static Optional<GroupDescription> describeIfKnown(Admin admin, String name) {
    try {
      return Optional.of(admin.describeGroup(name));
    } catch (GyreException e) {
      if (e.code() != ErrorCode.UNKNOWN_GROUP) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private static List<Jump> jumps(List<Partition> places, Map<TopicPartition, Long> offsets) {
    Map<TopicPartition, Long> old =
        places.stream().collect(Collectors.toMap(Partition::topicPartition, Partition::offset));
    return offsets.entrySet().stream()
        .map(
            to ->
                new Jump(
                    to.getKey().topic(),
                    to.getKey().partition(),
                    old.getOrDefault(to.getKey(), Groups.NO_OFFSET),
                    to.getValue()))
        .toList();
  }

  private static List<String> text(Seek seek) {
    var table = new Table("TOPIC", "PARTITION", "OLD", "NEW");
    seek.partitions.forEach(
        jump -> table.row(jump.topic, jump.partition, TopicCommand.known(jump.from), jump.to));
    return table.lines();
  }
}
