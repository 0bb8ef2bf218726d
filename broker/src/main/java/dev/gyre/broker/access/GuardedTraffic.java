package dev.gyre.broker.access;

import dev.gyre.broker.peer.TrafficSurvey.Findings;
import dev.gyre.protocol.message.FetchTraffic;
import dev.gyre.protocol.message.PartitionTraffic;
import dev.gyre.protocol.message.Right;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has lately been written. Rates are for anyone who sees the topic. Its heavy keys are parts
 * of records, and are left out unless the caller may read it.
 */
public final class GuardedTraffic {
  private final Visit visit;
  private final Unguarded unguarded;

  GuardedTraffic(Visit visit, Unguarded unguarded) {
    this.visit = visit;
    this.unguarded = unguarded;
  }

  /** This broker's measurements. It blocks. */
  public FetchTraffic.Reply read(FetchTraffic request) {
    Rights rights = visit.rights();
    FetchTraffic.Reply all = unguarded.traffic().read(request);
    return rights.isUnlimited()
        ? all
        : new FetchTraffic.Reply(
            shown(rights, all.partitions()).toList(), seen(rights, all.kafkaTopics()).toList());
  }

  /** Those of all brokers, as {@link TrafficSurvey#ask}. */
  public CompletableFuture<Findings> survey(@Nullable UUID topic) {
    return visit.attempt(
        rights ->
            unguarded
                .survey()
                .ask(topic)
                .thenApply(
                    all ->
                        new Findings(
                            shown(rights, all.partitions().values())
                                .collect(Collectors.toMap(PartitionTraffic::partition, one -> one)),
                            seen(rights, all.kafkaTopics()).collect(Collectors.toSet()),
                            all.silent())));
  }

  /** Keeps the topic from being made elastic for a while, if the caller may read or write it. */
  public void noteKafkaClient(String name) {
    Rights rights = visit.rights();
    if (rights.mayTopic(Right.READ, name) || rights.mayTopic(Right.WRITE, name)) {
      viewOf(rights)
          .topic(name)
          .ifPresent(topic -> unguarded.traffic().noteKafkaClient(topic.id()));
    }
  }

  private Stream<PartitionTraffic> shown(Rights rights, Collection<PartitionTraffic> all) {
    GuardedView view = viewOf(rights);
    return all.stream()
        .flatMap(
            one ->
                view
                    .topic(one.partition().topicId())
                    .map(topic -> rights.mayTopic(Right.READ, topic.name()) ? one : keyless(one))
                    .stream());
  }

  private Stream<UUID> seen(Rights rights, Collection<UUID> topics) {
    GuardedView view = viewOf(rights);
    return topics.stream().filter(id -> view.topic(id).isPresent());
  }

  private GuardedView viewOf(Rights rights) {
    return new GuardedView(rights, unguarded.cluster().view());
  }

  private static PartitionTraffic keyless(PartitionTraffic one) {
    return new PartitionTraffic(
        one.partition(),
        one.leaderEpoch(),
        one.bytesPerSecond(),
        one.measuredMillis(),
        one.logBytes(),
        one.median(),
        List.of());
  }
}
