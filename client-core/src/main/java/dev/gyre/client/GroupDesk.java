package dev.gyre.client;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.GroupLag;
import dev.gyre.client.net.OwnerCalls;
import dev.gyre.client.net.Parts;
import dev.gyre.client.net.Route;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.DeleteGroup;
import dev.gyre.protocol.message.DescribeGroup;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.message.FetchMetadata;
import dev.gyre.protocol.message.ListGroups;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import dev.gyre.protocol.message.PartitionOffset;
import dev.gyre.protocol.message.SetOffsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/** One call's dealings with the coordinators of groups. */
final class GroupDesk {
  private final ClusterLink link;
  private final Deadline deadline;

  GroupDesk(ClusterLink link, Deadline deadline) {
    this.link = link;
    this.deadline = deadline;
  }

  List<GroupSummary> list() {
    return coordinators().stream()
        .flatMap(coordinators -> coordinators.askAll(ListGroups::new).stream())
        .flatMap(reply -> reply.groups().stream())
        .map(entry -> new GroupSummary(entry.name(), entry.members()))
        .sorted(Comparator.comparing(GroupSummary::name))
        .toList();
  }

  /** The ends are taken after the offsets, so that no offset lies beyond its end. */
  GroupDescription describe(String group, TopicSurvey survey) {
    DescribeGroup.Reply state = stateOf(group);
    var partitions = new ArrayList<GroupDescription.Partition>();
    List<String> names = state.topics().stream().map(DescribeGroup.Topic::name).toList();
    Map<UUID, DescribeGroup.Topic> topics =
        state.topics().stream().collect(Collectors.toMap(DescribeGroup.Topic::id, topic -> topic));
    // A topic that is missing here has just been deleted.
    List<Route> routes =
        routes(names).stream().filter(route -> topics.containsKey(route.topic().id())).toList();
    Map<UUID, Map<Integer, Offsets>> logs = survey.offsets(routes);
    for (Route route : routes) {
      UUID id = route.topic().id();
      partitions.addAll(
          new GroupLag(requireNonNull(topics.get(id)), route.lineage(), state.members())
              .against(requireNonNull(logs.get(id))));
    }
    partitions.sort(Comparator.comparing(GroupDescription.Partition::topicPartition));
    return new GroupDescription(
        group,
        state.members().stream()
            .map(
                member -> new GroupDescription.Member(member.id(), member.name(), member.address()))
            .toList(),
        List.copyOf(partitions));
  }

  Done seek(String group, List<PartitionOffset> offsets) {
    if (offsets.isEmpty()) {
      return new Done();
    }
    var coordinators =
        new OwnerCalls(link, link.retry(deadline, () -> link.lookUp(Groups.TOPIC, true)), deadline);
    int moved = 0;
    for (List<PartitionOffset> some : Parts.split(offsets, Groups.MAX_PARTS)) {
      try {
        coordinators.ask(Groups.partitionOf(group), new SetOffsets(group, some, false));
        moved += some.size();
      } catch (GyreException e) {
        if (moved == 0) {
          throw e;
        }
        throw new GyreException(
            e.code(),
            "%s The first %d of the %d partitions have been moved."
                .formatted(e.getMessage(), moved, offsets.size()),
            e);
      }
    }
    return new Done();
  }

  Done delete(String group) {
    stateOf(group);
    try {
      coordinators().orElseThrow().ask(Groups.partitionOf(group), new DeleteGroup(group));
    } catch (GyreException e) {
      // It existed a moment ago, so this is the answer to a repeat of an order that took effect.
      if (e.code() != ErrorCode.UNKNOWN_GROUP) {
        throw e;
      }
    }
    return new Done();
  }

  private DescribeGroup.Reply stateOf(String group) {
    return coordinators()
        .map(coordinators -> coordinators.ask(Groups.partitionOf(group), new DescribeGroup(group)))
        .filter(
            state ->
                !(state.members().isEmpty()
                    && state.topics().isEmpty()
                    && state.subscriptions().isEmpty()))
        .orElseThrow(
            () ->
                new GyreException(
                    ErrorCode.UNKNOWN_GROUP,
                    "There is no group " + group + ". `gyre group list` shows the groups."));
  }

  /** Empty in a cluster that has never had a group. Looking does not create their topic. */
  private Optional<OwnerCalls> coordinators() {
    return routes(List.of(Groups.TOPIC)).stream()
        .findAny()
        .map(route -> new OwnerCalls(link, route, deadline));
  }

  private List<Route> routes(List<String> topics) {
    // A request that names no topic is for all of them.
    return topics.isEmpty()
        ? List.of()
        : Route.allOf(link.retry(deadline, () -> link.askAny(new FetchMetadata(topics, false))));
  }
}
