package dev.gyre.broker.elastic;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.cluster.ClusterAdmin;
import dev.gyre.broker.cluster.ClusterView;
import dev.gyre.broker.cluster.Topic;
import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.peer.TrafficSurvey;
import dev.gyre.broker.peer.TrafficSurvey.Findings;
import dev.gyre.broker.settings.Units;
import dev.gyre.protocol.message.DeleteRecords;
import dev.gyre.protocol.message.PartitionOffset;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.PartitionTraffic;
import dev.gyre.ring.Reshape;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Stored;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One elastic topic in the steward's care. It is for the steward's thread, and does not block. */
final class Ward {
  private static final Logger LOG = LoggerFactory.getLogger(Ward.class);

  private final TrafficSurvey survey;
  private final ClusterAdmin admin;
  private final Executor thread;
  private final Reshaper reshaper = new Reshaper();
  private final Errands reshapes;
  private final Errands trims;

  Ward(String name, TrafficSurvey survey, ClusterAdmin admin, Executor thread) {
    this.survey = survey;
    this.admin = admin;
    this.thread = thread;
    reshapes = new Errands(why -> LOG.warn("Cannot split or merge {} for now. {}", name, why));
    trims = new Errands(why -> LOG.warn("Cannot empty a sealed partition of {}. {}", name, why));
  }

  /** Completes once the orders are given. They are carried out in the background. */
  CompletableFuture<Void> tend(ClusterView view, Topic topic, Findings findings, long nowNanos) {

    Map<Integer, PartitionTraffic> measured = reliable(view.standing(), topic.id(), findings);
    Long keptBytes = topic.settings().upkeep().retentionBytes().orElse(null);
    if (trims.settle() && keptBytes != null) {
      trims.begin(
          SizeRetention.toEmpty(topic.lineage(), keptBytes, measured).stream()
              .limit(Reshaper.MAX_ORDERS)
              .map(parent -> empty(topic, parent))
              .toList());
    }
    Reshaper.Due due =
        reshaper.observe(
            new Reshaper.Look(topic.lineage(), topic.settings().scaling(), measured, nowNanos));
    if (!reshapes.settle() || !showsAllOrders(view.standing().state(), topic)) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<Findings> withKeys =
        due.splits().isEmpty()
            ? CompletableFuture.completedFuture(findings)
            : survey.ask(topic.id());
    return withKeys.thenAcceptAsync(
        found ->
            reshapes.begin(
                reshaper.decide(due, reliable(view.standing(), topic.id(), found)).stream()
                    .map(reshape -> order(topic, reshape, measured))
                    .toList()),
        thread);
  }

  /** Children that are not placed yet would be missing from the count. */
  private static boolean showsAllOrders(ClusterState state, Topic topic) {
    return state.isPlaced(requireNonNull(state.topics().get(topic.id())).node());
  }

  /** A deposed leader, or a partition that refuses writes, would seem quiet. */
  static Map<Integer, PartitionTraffic> reliable(Standing standing, UUID topic, Findings findings) {
    var reliable = new HashMap<Integer, PartitionTraffic>();
    for (Stored<PartitionNode> stored :
        standing.state().partitions().getOrDefault(topic, List.of())) {
      PartitionNode node = stored.node();
      PartitionTraffic traffic = findings.partitions().get(new PartitionRef(topic, node.index()));
      if (traffic != null
          && traffic.leaderEpoch() >= node.leaderEpoch()
          && standing.canCommit(node)) {
        reliable.put(node.index(), traffic);
      }
    }
    return reliable;
  }

  private CompletableFuture<Void> order(
      Topic topic, Reshape reshape, Map<Integer, PartitionTraffic> measured) {
    long rate =
        reshape.parents().stream()
            .mapToLong(parent -> requireNonNull(measured.get(parent)).bytesPerSecond())
            .sum();
    return admin
        .reshapeByLoad(topic.name(), topic.id(), reshape)
        .thenRun(
            () ->
                LOG.info(
                    "{} {} of {}, at {}/s.",
                    reshape.parents().size() == 1 ? "Split partition" : "Merged partitions",
                    reshape.parents(),
                    topic.name(),
                    Units.formatBytes(rate)));
  }

  /**
   * A controller that is cut off from ZooKeeper knows neither that it is deposed, nor today's
   * settings.
   */
  private CompletableFuture<Void> empty(Topic topic, int parent) {
    var end =
        new PartitionOffset(
            new PartitionRef(topic.id(), parent),
            requireNonNull(topic.lineage().ends().get(parent)));
    return admin
        .confirmSettings(topic)
        .thenCompose(
            view ->
                survey
                    .peers()
                    .ask(
                        view.standing()
                            .binding(view.describe(topic).partitions().get(parent).leader()),
                        new DeleteRecords(List.of(end))))
        .thenAccept(
            reply -> {
              var failure = reply.outcomes().get(0).failure();
              if (failure != null) {
                throw failure.toException();
              }
              LOG.info("Emptied {}/{}, by retention-size.", topic.name(), parent);
            });
  }
}
