package dev.gyre.broker.cluster;

import dev.gyre.broker.settings.Scope;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Metadata;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Reads and changes topics and settings, through any broker. No method blocks or throws. A future
 * completes within 20 s, once this broker's view shows the change, or fails with a {@link
 * GyreException}. It completes on one of the cluster's threads, so its callbacks must not block.
 */
public final class ClusterAdmin {
  private final AdminQueue queue;
  private final LatestView latest;

  ClusterAdmin(AdminQueue queue, LatestView latest) {
    this.queue = queue;
    this.latest = latest;
  }

  /** Creates a topic. A count of 0 stands for the default. */
  public CompletableFuture<Void> createTopic(
      String name, int partitions, int replicas, Map<String, String> settings) {
    return change(() -> Intents.createTopic(name, partitions, replicas, settings));
  }

  /** Changes the given settings of a topic, and leaves the others. */
  public CompletableFuture<Void> alterTopic(String name, Map<String, String> settings) {
    return change(() -> Intents.alterTopic(name, settings));
  }

  /** Deletes a topic and frees its name. Brokers drop its data afterwards. */
  public CompletableFuture<Void> deleteTopic(String name) {
    return change(() -> Intents.deleteTopic(name));
  }

  /**
   * Orders an election that may lose records, in the given partitions or else in all that have no
   * leader.
   */
  public CompletableFuture<Void> recover(String topic, List<Integer> partitions) {
    return change(() -> new AcceptLoss(topic, partitions, latest.get().standing().refusing()));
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

  private CompletableFuture<Void> change(Supplier<Intent> intent) {
    return submit(intent).thenAccept(view -> {});
  }

  private CompletableFuture<ClusterView> submit(Supplier<Intent> intent) {
    try {
      return queue.submit(intent.get());
    } catch (GyreException refused) {
      return CompletableFuture.failedFuture(refused);
    }
  }
}
