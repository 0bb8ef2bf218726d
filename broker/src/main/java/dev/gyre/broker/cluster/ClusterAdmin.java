package dev.gyre.broker.cluster;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.controller.Rebalancing;
import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.settings.Scope;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.FetchMoves;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.PlanRebalance;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.ring.Reshape;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Reads and changes topics, settings and moves, through any broker. No method blocks or throws. A
 * future completes within 20 s, once this broker's view shows the change, or fails with a {@link
 * GyreException}. It completes on one of the cluster's threads, so its callbacks must not block.
 */
public final class ClusterAdmin {
  private final AdminQueue queue;
  private final LatestView latest;
  private final boolean rehearsing;

  ClusterAdmin(AdminQueue queue, LatestView latest) {
    this(queue, latest, false);
  }

  private ClusterAdmin(AdminQueue queue, LatestView latest, boolean rehearsing) {
    this.queue = queue;
    this.latest = latest;
    this.rehearsing = rehearsing;
  }

  /** With {@code true}, an admin that refuses what this one would, and stores nothing. */
  public ClusterAdmin rehearsing(boolean only) {
    return new ClusterAdmin(queue, latest, only);
  }

  public static boolean isTopicName(String name) {
    return TopicRules.isName(name);
  }

  /** Creates a topic. A count of 0 stands for the default. */
  public CompletableFuture<Void> createTopic(
      String name, int partitions, int replicas, Map<String, String> settings) {
    return change(() -> Intents.createTopic(name, partitions, replicas, settings));
  }

  public CompletableFuture<Void> createTopic(
      String name, int partitions, int replicas, TopicSetup setup) {
    return change(() -> Intents.createTopic(name, partitions, replicas, setup));
  }

  /**
   * Replaces a topic's setup with a function of it, atomically. The function may run several times,
   * and may refuse with a {@link GyreException}.
   */
  public CompletableFuture<Void> editTopic(String name, UnaryOperator<TopicSetup> edit) {
    return change(() -> Intents.editTopic(name, 0, edit));
  }

  /**
   * Changes the given settings of a topic, and leaves the others. A count other than 0 orders
   * moves.
   */
  public CompletableFuture<Void> alterTopic(
      String name, int replicas, Map<String, String> settings) {
    return change(() -> Intents.alterTopic(name, replicas, settings));
  }

  /**
   * Raises a topic's number of partitions to {@code total}, and completes once they are placed.
   * Asking for the number that it has changes nothing, so a request can be repeated.
   */
  public CompletableFuture<Void> addPartitions(String name, int total) {
    return change(() -> new AddPartitions(name, total));
  }

  /** Splits or merges partitions, and completes once the parents are sealed. It can be repeated. */
  public CompletableFuture<Void> reshape(String name, UUID id, Reshape reshape) {
    return change(() -> new ReshapeOrder(name, id, reshape));
  }

  /**
   * The same for one that no user has asked for. Such merges leave room for those that users do.
   */
  public CompletableFuture<Void> reshapeByLoad(String name, UUID id, Reshape reshape) {
    return change(() -> new ReshapeOrder(name, id, reshape, true));
  }

  /**
   * A view from after the call. It fails unless ZooKeeper answers, and the topic still has these
   * settings.
   */
  public CompletableFuture<ClusterView> confirmSettings(Topic topic) {
    return queue
        .submit(state -> List.of())
        .thenApply(
            view -> {
              if (view.topic(topic.id())
                  .filter(now -> now.settings().equals(topic.settings()))
                  .isEmpty()) {
                throw new GyreException(ErrorCode.UNAVAILABLE, "Its settings have just changed.");
              }
              return view;
            });
  }

  /** Deletes a topic and frees its name. Brokers drop its data afterwards. */
  public CompletableFuture<Void> deleteTopic(String name) {
    return change(() -> Intents.deleteTopic(name));
  }

  /** A topic whose name fails the test is taken not to exist. The test may also refuse. */
  public CompletableFuture<Void> deleteTopic(UUID id, Predicate<String> isKnown) {
    return change(() -> Intents.deleteTopic(id, isKnown));
  }

  /**
   * Orders an election that may lose records, in the given partitions or else in all that have no
   * leader.
   */
  public CompletableFuture<Void> recover(String topic, List<Integer> partitions) {
    return change(() -> new AcceptLoss(topic, partitions, refusing()));
  }

  /** What {@link #rebalance} would do. */
  public CompletableFuture<PlanRebalance.Reply> planRebalance(
      PlanRebalance asked, Measurement measured) {
    var plan = new AtomicReference<PlanRebalance.Reply>();
    // On the admin thread, so that plans are made one at a time and hold up no view.
    Intent planning =
        state -> {
          plan.set(MoveReport.preview(new Standing(state, refusing()), asked, measured));
          return List.of();
        };
    return queue.submit(planning).thenApply(view -> requireNonNull(plan.get()));
  }

  /**
   * Changes the ring, and orders the moves that balance it. An empty throttle leaves their speed as
   * it is.
   */
  public CompletableFuture<Void> rebalance(
      RingChange change, String throttle, Measurement measured) {
    return change(() -> MoveOrders.rebalance(change, throttle, measured, refusing()));
  }

  /** Cancels all moves and pauses the automatic ones, or resumes those. */
  public CompletableFuture<Void> pauseMoves(boolean paused) {
    return change(paused ? MoveOrders::cancel : MoveOrders::resume);
  }

  /** The unfinished moves. */
  public CompletableFuture<FetchMoves.Reply> moves() {
    // A read can catch the end of a plan and miss its moves. The read after it cannot.
    return queue
        .submit(state -> List.of())
        .thenCompose(
            first ->
                queue
                    .submit(state -> List.of())
                    .thenApply(
                        second ->
                            MoveReport.status(
                                second.standing(), Rebalancing.isPlanDue(first.standing()))));
  }

  /** Every cluster setting, at its value or default; as last seen if ZooKeeper is unreachable. */
  public CompletableFuture<Map<String, String>> settings() {
    return queue
        .submit(state -> List.of())
        .exceptionally(unreachable -> latest.get())
        .thenApply(view -> Scope.CLUSTER.withDefaults(view.state().settings().node().settings()));
  }

  /** Changes the given settings of the cluster, and leaves the others. */
  public CompletableFuture<Void> alterSettings(Map<String, String> settings) {
    return change(() -> Intents.alterSettings(settings));
  }

  /**
   * Describes the named topics, or with no names all of them. A topic is left out only once
   * ZooKeeper has confirmed that it does not exist.
   *
   * @param createMissing whether to create such topics, if {@code auto-create-topics} is on
   */
  public CompletableFuture<Metadata> metadata(List<String> topics, boolean createMissing) {
    if (topics.size() > TopicRules.MAX_TOPICS) {
      return CompletableFuture.failedFuture(
          new GyreException(
              ErrorCode.LIMIT_EXCEEDED,
              "A request names %d topics, and the limit is %d."
                  .formatted(topics.size(), TopicRules.MAX_TOPICS)));
    }
    ClusterView view = latest.get();
    List<String> missing = topics.stream().filter(name -> view.topic(name).isEmpty()).toList();
    if (missing.isEmpty()) {
      return CompletableFuture.completedFuture(
          queue.isConnected() ? view.metadata(topics) : view.metadata(topics).withoutController());
    }
    return submit(() -> Intents.findTopics(missing, createMissing))
        .thenApply(synced -> synced.metadata(topics));
  }

  /** Creates, changes or deletes a user, atomically. */
  public CompletableFuture<Void> editUser(String name, UserEdit edit) {
    return change(() -> new UserOrder(name, edit));
  }

  /** Completes once this broker's view has all that was stored before the call. */
  public CompletableFuture<Void> catchUp() {
    return change(() -> state -> List.of());
  }

  /** The same, but at once while ZooKeeper is out of reach. */
  public CompletableFuture<Void> catchUpIfConnected() {
    return queue.isConnected() ? catchUp() : CompletableFuture.completedFuture(null);
  }

  private Set<UUID> refusing() {
    return latest.get().standing().refusing();
  }

  private CompletableFuture<Void> change(Supplier<Intent> intent) {
    return submit(intent).thenAccept(view -> {});
  }

  private CompletableFuture<ClusterView> submit(Supplier<Intent> intent) {
    try {
      return queue.submit(rehearsing ? intent.get().rehearsal() : intent.get());
    } catch (GyreException refused) {
      return CompletableFuture.failedFuture(refused);
    }
  }
}
