package dev.gyre.consumer;

import dev.gyre.client.net.Parts;
import dev.gyre.client.net.Route;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.DescribeGroup;
import dev.gyre.protocol.message.PartitionOffset;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.SetOffsets;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Stores where a group starts in what it subscribes to for the first time. Once a member has joined
 * with a name or a pattern, a partition without an offset is a new one, and is read from 0 whatever
 * the starting position says. It blocks.
 */
record StartingOffsets(CoordinatorLine line, Locator locator, String group, Options options) {
  /** Returns the offsets that it proposed. Another member may have been quicker. */
  Map<PartitionRef, Long> store(Subscription subscription) {
    var keepers = new HashMap<String, RouteKeeper>();
    options.topics.forEach(topic -> keepers.put(topic, locator.find(topic)));
    DescribeGroup.Reply known =
        line.await(options.timeout, () -> line.ask(new DescribeGroup(group)));
    var placed = new HashSet<PartitionRef>();
    for (DescribeGroup.Topic topic : known.topics()) {
      topic.partitions().forEach(had -> placed.add(new PartitionRef(topic.id(), had.id())));
    }
    var fresh = new HashSet<>(subscription.names());
    known.subscriptions().forEach(fresh::remove);

    var starts = new HashMap<PartitionRef, Long>();
    for (String topic : subscription.topics()) {
      try {
        if (subscription.isCovered(topic, fresh)) {
          starts.putAll(resolve(keepers.computeIfAbsent(topic, locator::find), placed));
        }
      } catch (GyreException e) {
        if (!options.canDoWithout(topic, e)) {
          throw e;
        }
      }
    }
    // Children go first: the coordinator takes no start for one whose ancestor has an offset.
    List<PartitionOffset> offsets =
        starts.entrySet().stream()
            .map(start -> new PartitionOffset(start.getKey(), start.getValue()))
            .sorted(Comparator.comparingInt(start -> -start.partition().partition()))
            .toList();
    for (List<PartitionOffset> some : Parts.split(offsets, Groups.MAX_PARTS)) {
      line.await(options.timeout, () -> line.ask(new SetOffsets(group, some, true)));
    }
    return starts;
  }

  private Map<PartitionRef, Long> resolve(RouteKeeper keeper, Set<PartitionRef> placed) {
    Route route = keeper.route();
    Set<Integer> missing =
        route.partitionIds().stream()
            .filter(id -> !placed.contains(route.ref(id)))
            .collect(Collectors.toSet());
    return locator
        .cut(Map.of(keeper, missing), heir -> missing.contains(heir.partition()), options.from)
        .entrySet()
        .stream()
        .collect(
            Collectors.toMap(start -> route.ref(start.getKey().partition()), Map.Entry::getValue));
  }
}
