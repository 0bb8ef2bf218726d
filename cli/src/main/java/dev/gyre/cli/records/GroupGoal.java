package dev.gyre.cli.records;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.client.Admin;
import dev.gyre.client.GroupDescription.Partition;
import dev.gyre.client.GroupDescription.Stage;
import dev.gyre.client.TopicPartition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * What {@code --until-end} means in a group: that the group has committed the ends that the topic
 * had at the start, whichever members read it. One member's share says nothing of the others', and
 * may be on its way to another member.
 */
final class GroupGoal {
  enum State {
    REACHED,
    /** Each partition that is short of its end has a member, or waits for one that has. */
    UNDER_WAY,
    UNATTENDED
  }

  private final Admin admin;
  private final String group;
  private final String topic;
  private final UUID topicId;
  private final Map<TopicPartition, Long> ends;

  GroupGoal(Admin admin, String group, String topic) {
    this.admin = admin;
    this.group = group;
    this.topic = topic;
    topicId = admin.describeTopic(topic).id();
    ends = admin.endOffsets(topic, List.of());
  }

  Map<TopicPartition, Long> ends() {
    return ends;
  }

  State check() {
    var open = new HashMap<>(ends);
    open.values().removeIf(end -> end == 0);
    int attended = 0;
    for (Partition place : admin.describeGroup(group).partitions()) {
      if (place.offset() >= open.getOrDefault(place.topicPartition(), 0L)) {
        open.remove(place.topicPartition());
      } else if (place.owner() != null || place.stage() == Stage.WAITING) {
        attended++;
      }
    }
    if (open.isEmpty()) {
      return State.REACHED;
    }
    if (!admin.describeTopic(topic).id().equals(topicId)) {
      throw new CommandException("Topic " + topic + " has been deleted and created again.");
    }
    return attended == open.size() ? State.UNDER_WAY : State.UNATTENDED;
  }
}
