package dev.gyre.broker.cluster;

import dev.gyre.broker.settings.ClusterSettings;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.FormatVersion;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.SettingsNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Keeps the cluster's {@link FormatVersion} and its brokers' in step. */
final class FormatRules {
  private FormatRules() {}

  /** Throws the {@link #objection}. */
  static void require(ClusterState state) {
    Optional<GyreException> tooOld = objection(state);
    if (tooOld.isPresent()) {
      throw tooOld.get();
    }
  }

  /** Why this build cannot be part of the cluster, if it cannot. */
  static Optional<GyreException> objection(ClusterState state) {
    int version = versionOf(state.settings().node());
    return version <= FormatVersion.newest()
        ? Optional.empty()
        : Optional.of(
            new GyreException(
                ErrorCode.CLUSTER_MISMATCH,
                "The cluster has format-version %d, and this Gyre supports up to %d. Run a newer Gyre."
                    .formatted(version, FormatVersion.newest())));
  }

  /**
   * The checks that new settings have to be stored with. A broker that is down counts as it last
   * ran, unless it has been drained and holds nothing.
   *
   * @throws GyreException if they lower the version, or raise it beyond a broker
   */
  static List<Write> checks(ClusterState state, SettingsNode next) {
    int from = versionOf(state.settings().node());
    int to = versionOf(next);
    if (to == from) {
      return List.of();
    }
    if (to < from) {
      throw refuse(
          "cannot go back from %d to %d: brokers may have written its formats".formatted(from, to));
    }
    List<Stored<BindingNode>> counted =
        state.bindings().values().stream()
            .filter(bound -> counts(state, bound.node().broker()))
            .toList();
    List<String> behind =
        counted.stream()
            .map(Stored::node)
            .filter(binding -> binding.newestFormat() < to)
            .sorted(Comparator.comparingInt(BindingNode::broker))
            .map(
                binding ->
                    "broker %d supports up to %d"
                        .formatted(binding.broker(), binding.newestFormat()))
            .toList();
    if (!behind.isEmpty()) {
      throw refuse(
          "cannot be %d: %s. Upgrade and start every broker first, or drain one that is gone for good"
              .formatted(to, String.join(", ", behind)));
    }
    // One that slips past these, by being rolled back or joining just now, stops when it sees it.
    return counted.stream().limit(Session.MAX_WRITES / 2).map(Stored::check).toList();
  }

  private static boolean counts(ClusterState state, int broker) {
    return state.alive().containsKey(broker)
        || !state.ring().node().hasDrained(broker)
        || state
            .partitionsAt(TopicNode.Stage.IN_USE)
            .anyMatch(partition -> partition.node().replicas().contains(broker));
  }

  private static int versionOf(SettingsNode node) {
    return ClusterSettings.stored(node.settings()).formatVersion();
  }

  private static GyreException refuse(String reason) {
    return new GyreException(
        ErrorCode.INVALID_SETTING, FormatVersion.SETTING + " " + reason + ". Nothing was changed.");
  }
}
