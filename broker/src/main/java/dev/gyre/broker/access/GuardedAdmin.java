package dev.gyre.broker.access;

import dev.gyre.broker.cluster.ClusterAdmin;
import dev.gyre.broker.cluster.Measurement;
import dev.gyre.broker.cluster.TopicSetup;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.FetchMetadata;
import dev.gyre.protocol.message.FetchMoves;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.PlanRebalance;
import dev.gyre.protocol.message.Right;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.ring.Reshape;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * The methods of {@link ClusterAdmin}. To change a topic takes the admin right to its name, and to
 * change the cluster takes that to the cluster. A right is checked before anything is looked up.
 */
public final class GuardedAdmin {
  private final Visit visit;
  private final Unguarded unguarded;
  private final ClusterAdmin admin;

  GuardedAdmin(Visit visit, Unguarded unguarded, ClusterAdmin admin) {
    this.visit = visit;
    this.unguarded = unguarded;
    this.admin = admin;
  }

  public GuardedAdmin rehearsing(boolean only) {
    return new GuardedAdmin(visit, unguarded, admin.rehearsing(only));
  }

  /**
   * It fails if it names a topic that the caller may not see. A missing topic is created only for a
   * caller that could have created it outright, and stays missing for any other.
   */
  public CompletableFuture<Metadata> metadata(List<String> topics, boolean createMissing) {
    return visit.attempt(
        rights -> {
          topics.forEach(name -> rights.requireSight(name));
          List<String> creatable =
              createMissing
                  ? topics.stream()
                      .filter(
                          name -> name.equals(Groups.TOPIC) || rights.mayTopic(Right.ADMIN, name))
                      .toList()
                  : List.of();
          CompletableFuture<Metadata> found =
              creatable.isEmpty() || creatable.size() == topics.size()
                  ? admin.metadata(topics, !creatable.isEmpty())
                  : admin
                      .metadata(creatable, true)
                      .thenCompose(created -> admin.metadata(topics, false));
          return found.thenApply(metadata -> GuardedView.filter(rights, metadata));
        });
  }

  public CompletableFuture<Metadata> metadata(FetchMetadata fetch) {
    Supplier<CompletableFuture<Metadata>> answer =
        () -> metadata(fetch.topics(), fetch.createMissing());
    return fetch.confirmed()
        ? admin.catchUpIfConnected().thenCompose(done -> answer.get())
        : answer.get();
  }

  public CompletableFuture<Void> createTopic(
      String name, int partitions, int replicas, Map<String, String> settings) {
    return onTopic(name, () -> admin.createTopic(name, partitions, replicas, settings));
  }

  public CompletableFuture<Void> createTopic(
      String name, int partitions, int replicas, TopicSetup setup) {
    return onTopic(name, () -> admin.createTopic(name, partitions, replicas, setup));
  }

  public CompletableFuture<Void> editTopic(String name, UnaryOperator<TopicSetup> edit) {
    return onTopic(name, () -> admin.editTopic(name, edit));
  }

  /** It also fails if it would make a topic elastic that Kafka's clients are using. */
  public CompletableFuture<Void> alterTopic(
      String name, int replicas, Map<String, String> settings) {
    return onTopic(
        name,
        () ->
            unguarded
                .survey()
                .checkCanAlter(name, settings)
                .thenCompose(allowed -> admin.alterTopic(name, replicas, settings)));
  }

  public CompletableFuture<Void> addPartitions(String name, int total) {
    return onTopic(name, () -> admin.addPartitions(name, total));
  }

  public CompletableFuture<Void> reshape(String name, UUID id, Reshape reshape) {
    return onTopic(name, () -> admin.reshape(name, id, reshape));
  }

  public CompletableFuture<Void> recover(String topic, List<Integer> partitions) {
    return onTopic(topic, () -> admin.recover(topic, partitions));
  }

  public CompletableFuture<Void> deleteTopic(String name) {
    return onTopic(name, () -> admin.deleteTopic(name));
  }

  public CompletableFuture<Void> deleteTopic(UUID id) {
    return visit.attempt(
        rights ->
            admin.deleteTopic(
                id,
                name -> {
                  boolean seen = rights.seesTopic(name);
                  if (seen) {
                    rights.requireTopic(Right.ADMIN, name);
                  }
                  return seen;
                }));
  }

  public CompletableFuture<Map<String, String>> settings() {
    return visit.attempt(anyUser -> admin.settings());
  }

  public CompletableFuture<Void> alterSettings(Map<String, String> settings) {
    return onCluster(Right.ADMIN, () -> admin.alterSettings(settings));
  }

  /** Those of the topics that the caller may see. The notes can name any topic. */
  public CompletableFuture<FetchMoves.Reply> moves() {
    return visit.attempt(
        rights ->
            admin
                .moves()
                .thenApply(
                    all ->
                        rights.seesCluster()
                            ? all
                            : new FetchMoves.Reply(
                                all.moves().stream()
                                    .filter(move -> rights.seesTopic(move.topic()))
                                    .toList(),
                                all.planning(),
                                all.paused(),
                                all.cancelled(),
                                all.throttle(),
                                all.dropping(),
                                all.ring(),
                                List.of())));
  }

  /** It measures the load first, if the change goes by that. */
  public CompletableFuture<PlanRebalance.Reply> planRebalance(PlanRebalance plan) {
    return onCluster(
        Right.READ,
        () ->
            measureFor(plan.change()).thenCompose(measured -> admin.planRebalance(plan, measured)));
  }

  public CompletableFuture<Void> rebalance(RingChange change, String throttle) {
    return onCluster(
        Right.ADMIN,
        () ->
            measureFor(change)
                .thenCompose(measured -> admin.rebalance(change, throttle, measured)));
  }

  public CompletableFuture<Void> pauseMoves(boolean paused) {
    return onCluster(Right.ADMIN, () -> admin.pauseMoves(paused));
  }

  private CompletableFuture<Measurement> measureFor(RingChange change) {
    return change.basis() == RingChange.Basis.LOAD
        ? unguarded
            .survey()
            .ask(null)
            .thenApply(found -> new Measurement(found.partitions(), found.silent()))
        : CompletableFuture.completedFuture(Measurement.NONE);
  }

  private CompletableFuture<Void> onTopic(String name, Supplier<CompletableFuture<Void>> change) {
    return visit.attempt(
        rights -> {
          rights.requireTopic(Right.ADMIN, name);
          return change.get();
        });
  }

  private <R> CompletableFuture<R> onCluster(Right right, Supplier<CompletableFuture<R>> call) {
    return visit.attempt(
        rights -> {
          rights.requireCluster(right);
          return call.get();
        });
  }
}
