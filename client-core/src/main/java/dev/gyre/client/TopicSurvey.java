package dev.gyre.client;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.net.Backoff;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.OffsetLookup;
import dev.gyre.client.net.Route;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import dev.gyre.protocol.message.PartitionInfo;
import dev.gyre.protocol.message.TopicInfo;
import dev.gyre.ring.Lineage;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Asks the leaders of topics for their offsets, and reports those that give none. */
final class TopicSurvey {
  /** How long an owner is given to learn of a partition before it is reported as not serving. */
  private static final Duration SETTLING_TIME = Duration.ofSeconds(1);

  private final ClusterLink link;
  private final Duration timeout;
  private final Duration silence;
  private final OffsetLookup lookup;

  /** A leader that takes longer than {@code silence} to answer is reported as not serving. */
  TopicSurvey(ClusterLink link, Duration timeout, Duration silence) {
    this.link = link;
    this.timeout = timeout;
    this.silence = silence;
    lookup = new OffsetLookup(link);
  }

  TopicDescription describe(String name) {
    Deadline deadline = Deadline.after(timeout);
    var keeper = new RouteKeeper(link, link.retry(deadline, () -> link.lookUp(name, false)));
    Map<Integer, Offsets> offsets =
        lookup.tryUntil(keeper, Deadline.after(SETTLING_TIME), Deadline.after(silence), deadline);
    return describe(keeper.route().topic(), offsets);
  }

  /** Asks every leader once. */
  List<TopicDescription> describeAll(List<Route> routes) {
    Map<UUID, Map<Integer, Offsets>> offsets = askOnce(routes);
    return routes.stream()
        .map(Route::topic)
        .map(topic -> describe(topic, requireNonNull(offsets.get(topic.id()))))
        .toList();
  }

  /** By topic id and partition. */
  Map<UUID, Map<Integer, Offsets>> offsets(List<Route> routes) {
    return settle(
        () -> askOnce(routes),
        topics ->
            topics.values().stream()
                .flatMap(partitions -> partitions.values().stream())
                .allMatch(offsets -> offsets.failure() == null));
  }

  /** Looks until all is well, or owners have had their time to settle. */
  static <T> T settle(Supplier<T> look, Predicate<T> isWell) {
    Deadline patience = Deadline.after(SETTLING_TIME);
    var backoff = new Backoff();
    T seen;
    do {
      seen = look.get();
    } while (!isWell.test(seen) && backoff.pause(patience));
    return seen;
  }

  private Map<UUID, Map<Integer, Offsets>> askOnce(List<Route> routes) {
    List<Map<Integer, Offsets>> answers = lookup.tryOnce(routes, silence, Deadline.after(timeout));
    var byTopic = new HashMap<UUID, Map<Integer, Offsets>>();
    for (int i = 0; i < routes.size(); i++) {
      byTopic.put(routes.get(i).topic().id(), answers.get(i));
    }
    return byTopic;
  }

  private static TopicDescription describe(TopicInfo topic, Map<Integer, Offsets> offsets) {
    return new TopicDescription(
        topic.name(),
        topic.id(),
        topic.settings(),
        topic.partitions().stream()
            .map(info -> describe(info, topic.lineage(), requireNonNull(offsets.get(info.id()))))
            .toList());
  }

  private static TopicDescription.Partition describe(
      PartitionInfo info, Lineage lineage, Offsets offsets) {
    Failure failure = offsets.failure();
    return new TopicDescription.Partition(
        info.id(),
        info.leader(),
        info.replicas(),
        info.inSync(),
        offsets.start(),
        offsets.end(),
        offsets.bytes(),
        failure != null ? failure.message() : info.problem().isEmpty() ? null : info.problem(),
        lineage.range(info.id()),
        lineage.parents(info.id()),
        lineage.children(info.id()),
        lineage.isSealed(info.id()));
  }
}
