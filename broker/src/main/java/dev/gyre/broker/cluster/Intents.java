package dev.gyre.broker.cluster;

import dev.gyre.broker.controller.GroupTopicPlan;
import dev.gyre.broker.settings.ClusterSettings;
import dev.gyre.broker.settings.Scope;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.CatalogNode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.NameNode;
import dev.gyre.zookeeper.Node;
import dev.gyre.zookeeper.SettingsNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The changes that users can ask for. Each method refuses what is wrong whatever the state. */
final class Intents {
  private Intents() {}

  static Intent createTopic(
      String name, int partitions, int replicas, Map<String, String> settings) {
    return createTopic(name, partitions, replicas, new TopicSetup(settings, Map.of()));
  }

  static Intent createTopic(String name, int partitions, int replicas, TopicSetup setup) {
    TopicRules.checkUserTopic(name);
    TopicRules.checkCounts(partitions, replicas);
    Map<String, String> given = setup.toStore(TopicSetup.NONE);
    UUID id = UUID.randomUUID();
    return new Intent() {
      @Override
      public List<Write> next(ClusterState state) {
        if (state.topics().containsKey(id)) {
          return List.of();
        }
        if (state.topic(name).isPresent()) {
          throw new GyreException(ErrorCode.TOPIC_EXISTS, "Topic " + name + " already exists.");
        }
        return creation(state, id, name, partitions, replicas, given);
      }

      @Override
      public List<UUID> awaited(ClusterState state) {
        return List.of(id);
      }
    };
  }

  /** Finds topics, and with {@code create} makes the missing ones if the cluster allows that. */
  static Intent findTopics(List<String> names, boolean create) {
    names.forEach(TopicRules::checkName);
    return new Intent() {
      @Override
      public List<Write> next(ClusterState state) {
        if (!create) {
          return List.of();
        }
        Map<String, UUID> ids = idsByName(state);
        boolean any = settingsOf(state).autoCreateTopics();
        return names.stream()
            .filter(name -> !ids.containsKey(name) && (any || name.equals(Groups.TOPIC)))
            .findFirst()
            .map(
                name ->
                    name.equals(Groups.TOPIC)
                        ? groupTopicCreation(state)
                        : creation(state, UUID.randomUUID(), name, 0, 0, Map.of()))
            .orElse(List.of());
      }

      @Override
      public List<UUID> awaited(ClusterState state) {
        return names.stream().map(idsByName(state)::get).filter(Objects::nonNull).toList();
      }

      @Override
      public boolean isRepeatable() {
        return true;
      }
    };
  }

  /** A count of 0 leaves the replicas as they are. */
  static Intent alterTopic(String name, int replicas, Map<String, String> settings) {
    Map<String, String> given = checked(Scope.TOPIC, settings);
    return editTopic(
        name, replicas, before -> new TopicSetup(merged(before.settings(), given), before.notes()));
  }

  /** The edit is applied again if another change gets in between. */
  static Intent editTopic(String name, int replicas, UnaryOperator<TopicSetup> edit) {
    TopicRules.checkUserTopic(name);
    TopicRules.checkCounts(0, replicas);
    return MoveOrders.once(
        (state, order) -> {
          Stored<TopicNode> topic = existing(state, name);
          TopicSetup before = TopicSetup.of(topic.node().settings());
          Map<String, String> all = edit.apply(before).toStore(before);
          TopicNode altered =
              topic
                  .node()
                  .with(all, !TopicSettings.stored(all).syncs())
                  .withReplicas(replicas == 0 ? topic.node().replicas() : replicas);
          TopicRules.checkReplicas(altered, altered.replicas());
          TopicRules.checkElasticity(altered);
          if (replicas == 0) {
            return change(topic, altered);
          }
          if (replicas > topic.node().replicas()) {
            TopicRules.checkGrowth(altered, state.ring().node().active().size());
          }
          return List.of(
              state.ring().check(),
              topic.replace(altered),
              MoveOrders.resize(state, order, altered));
        });
  }

  static Intent deleteTopic(String name) {
    TopicRules.checkUserTopic(name);
    return deletion(state -> existing(state, name).node());
  }

  static Intent deleteTopic(UUID id, Predicate<String> isKnown) {
    return deletion(
        state -> {
          Stored<TopicNode> topic = state.topics().get(id);
          if (topic == null
              || topic.node().stage() != TopicNode.Stage.IN_USE
              || !isKnown.test(topic.node().name())) {
            throw new GyreException(ErrorCode.UNKNOWN_TOPIC, "No topic has this id.");
          }
          TopicRules.checkUserTopic(topic.node().name());
          return topic.node();
        });
  }

  private static Intent deletion(Function<ClusterState, TopicNode> find) {
    return new Intent() {
      // Fixed at first sight, so that a retry cannot delete a successor of the same name.
      private @Nullable UUID id;

      @Override
      public List<Write> next(ClusterState state) {
        if (id == null) {
          id = find.apply(state).id();
        }
        Stored<TopicNode> topic = state.topics().get(id);
        if (topic == null || topic.node().stage() != TopicNode.Stage.IN_USE) {
          return List.of();
        }
        return List.of(
            topic.replace(topic.node().with(TopicNode.Stage.DELETED)),
            NameNode.of(topic.node()).release(),
            state.catalog().replace(state.catalog().node().minus(topic.node())));
      }
    };
  }

  static Intent alterSettings(Map<String, String> settings) {
    Map<String, String> given = checked(Scope.CLUSTER, settings);
    return state -> {
      var next = new SettingsNode(merged(state.settings().node().settings(), given));
      var writes = new ArrayList<>(change(state.settings(), next));
      writes.addAll(FormatRules.checks(state, next));
      if (given.containsKey(ClusterSettings.THROTTLE_KEY)) {
        // The later word counts, also for the moves that are under way.
        writes.addAll(change(state.rebalance(), state.rebalance().node().withThrottle(0)));
      }
      return writes;
    };
  }

  /** Small segments keep the logs short, and so a new coordinator's start. */
  private static List<Write> groupTopicCreation(ClusterState state) {
    return creation(
        state,
        UUID.randomUUID(),
        Groups.TOPIC,
        Groups.PARTITIONS,
        GroupTopicPlan.replicasOn(state.ring().node()),
        Map.of("compact", "true", "segment-size", "4MB"));
  }

  private static List<Write> creation(
      ClusterState state,
      UUID id,
      String name,
      int partitions,
      int replicas,
      Map<String, String> settings) {
    int count = partitions == 0 ? settingsOf(state).defaultPartitions() : partitions;
    int copies = replicas == 0 ? settingsOf(state).defaultReplicas() : replicas;
    var topic =
        new TopicNode(
            id,
            name,
            count,
            copies,
            settings,
            !TopicSettings.stored(settings).syncs(),
            TopicNode.Stage.IN_USE);
    TopicRules.checkReplicas(topic, state.ring().node().members().size());
    TopicRules.checkElasticity(topic);
    CatalogNode catalog = state.catalog().node();
    if (!name.equals(Groups.TOPIC)) {
      TopicRules.checkRoom(catalog, topic);
    }
    return List.of(
        state.ring().check(),
        topic.create(),
        NameNode.of(topic).create(),
        state.catalog().replace(catalog.plus(topic)));
  }

  /** The writes that give a topic more partitions, if there is room for them. */
  static List<Write> growth(ClusterState state, Stored<TopicNode> stored, TopicNode grown) {
    TopicRules.checkCounts(grown.partitions(), 0);
    TopicRules.checkGrowth(grown, state.ring().node().active().size());
    CatalogNode others = state.catalog().node().minus(stored.node());
    TopicRules.checkRoom(others, grown);
    return List.of(
        state.ring().check(), stored.replace(grown), state.catalog().replace(others.plus(grown)));
  }

  static <T extends Node> List<Write> change(Stored<T> stored, T wanted) {
    return stored.node().equals(wanted) ? List.of() : List.of(stored.replace(wanted));
  }

  static Stored<TopicNode> existing(ClusterState state, String name) {
    return state
        .topic(name)
        .orElseThrow(
            () ->
                new GyreException(
                    ErrorCode.UNKNOWN_TOPIC,
                    "There is no topic " + name + ". `gyre topic list` shows those that exist."));
  }

  /**
   * Throws unless the topic is the one that a request was meant for, and no successor of its name.
   */
  static void requireSame(TopicNode topic, UUID meant) {
    if (!topic.id().equals(meant)) {
      throw new GyreException(
          ErrorCode.UNKNOWN_TOPIC,
          "Topic " + topic.name() + " was deleted and created again. The new one was not changed.");
    }
  }

  private static Map<String, UUID> idsByName(ClusterState state) {
    Map<String, UUID> ids = new HashMap<>();
    state
        .topicsAt(TopicNode.Stage.IN_USE)
        .forEach(topic -> ids.put(topic.node().name(), topic.node().id()));
    return ids;
  }

  private static ClusterSettings settingsOf(ClusterState state) {
    return ClusterSettings.stored(state.settings().node().settings());
  }

  private static Map<String, String> checked(Scope scope, Map<String, String> settings) {
    Map<String, String> given = new TreeMap<>();
    settings.forEach(
        (key, value) -> {
          scope.check(key, value);
          given.put(key, value.strip());
        });
    return given;
  }

  private static Map<String, String> merged(Map<String, String> old, Map<String, String> given) {
    Map<String, String> all = new TreeMap<>(old);
    all.putAll(given);
    return all;
  }
}
