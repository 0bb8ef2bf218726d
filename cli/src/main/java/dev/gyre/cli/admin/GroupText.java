package dev.gyre.cli.admin;

import static dev.gyre.cli.admin.TopicCommand.known;

import dev.gyre.cli.shell.Table;
import dev.gyre.client.GroupDescription;
import dev.gyre.client.GroupDescription.Member;
import dev.gyre.client.GroupDescription.Partition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/** A group, as {@code gyre group describe} shows it. */
final class GroupText {
  private GroupText() {}

  static List<String> of(GroupDescription group) {
    Map<UUID, String> names =
        group.members().stream().collect(Collectors.toMap(Member::id, Member::name));
    var owned = new HashMap<UUID, Integer>();
    var table = new Table("TOPIC", "PARTITION", "OFFSET", "START", "END", "LAG", "OWNER");
    List<String> remarks = new ArrayList<>();
    for (Partition place : group.partitions()) {
      UUID owner = place.owner();
      if (owner != null) {
        owned.merge(owner, 1, Integer::sum);
      }
      table.row(
          place.topic(),
          place.partition(),
          place.offset(),
          known(place.startOffset()),
          known(place.endOffset()),
          known(place.lag()),
          switch (place.stage()) {
            case WAITING -> "(waiting)";
            case FINISHED -> "(finished)";
            case READABLE -> owner == null ? "" : names.getOrDefault(owner, "");
          });
      if (place.problem() != null) {
        remarks.add(place.topicPartition() + ": " + place.problem());
      } else if (place.missed() > 0) {
        remarks.add(
            "%s: records deleted before the group had them: %s. `gyre group seek` moves it on."
                .formatted(place.topicPartition(), place.missed()));
      }
    }

    List<String> lines = new ArrayList<>(List.of(heading(group), ""));
    if (!group.members().isEmpty()) {
      var members = new Table("MEMBER", "ADDRESS", "PARTITIONS");
      group
          .members()
          .forEach(m -> members.row(m.name(), m.address(), owned.getOrDefault(m.id(), 0)));
      lines.addAll(members.lines());
      lines.add("");
    }
    lines.addAll(table.lines());
    lines.addAll(remarks);
    return lines;
  }

  private static String heading(GroupDescription group) {
    return "Group %s. Members: %s. Lag: %s%s."
        .formatted(
            group.group(),
            group.members().size(),
            group.lag(),
            group.knowsAllLag() ? "" : " or more");
  }
}
