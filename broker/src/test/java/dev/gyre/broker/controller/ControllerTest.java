package dev.gyre.broker.controller;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.group.Catalog;
import dev.gyre.broker.simulation.FakeZooKeeper;
import dev.gyre.ring.Member;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.ControllerNode;
import dev.gyre.zookeeper.DropNode;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.RegistrationNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ControllerTest {
  private static final Duration SESSION = Duration.ofSeconds(6);

  private final FakeZooKeeper store = new FakeZooKeeper(UUID.randomUUID());
  private long session = store.openSession();
  private final RegistrationNode one = start(1, 1);
  private final RegistrationNode two = start(2, 1);
  private final Controller first = controllerOf(one);
  private final Controller second = controllerOf(two);
  private long nowNanos;

  @BeforeEach
  void firstTakesControl() {
    settle(first);
    settle(second);
  }

  @Test
  void oneBrokerControlsAndPutsAllOnTheRing() {
    pass(Duration.ofHours(1));
    settle(second);
    assertThat(state().controller().node()).isEqualTo(new ControllerNode(1, 1, one.incarnation()));
    assertThat(state().ring().node().members()).containsExactly(one.member(), two.member());
  }

  @Test
  void aWeightCountsAtTheFirstJoinOnly() {
    start(2, 5);
    start(3, 2);
    settle(first);
    assertThat(state().ring().node().members())
        .extracting(Member::weight)
        .containsExactly(1.0, 1.0, 2.0);
  }

  @Test
  void newPartitionsGoToLiveMembersOnly() {
    start(3, 1);
    store.remove(two);
    TopicNode topic = createTopic("orders", 12);
    settle(first);
    assertThat(leaderCounts(topic)).isEqualTo(Map.of(1, 6L, 3, 6L));
  }

  @Test
  void addedPartitionsCountInWholeStepsAndMoveNoOthers() {
    TopicNode topic = createTopic("orders", 4);
    settle(first);
    List<Stored<PartitionNode>> before = state().partitionsOf(topic);
    TopicNode grown = topic.grownTo(6).grownTo(12);
    store.put(grown);

    var counts = new ArrayList<Integer>();
    for (Write write : PlacementPlan.placePartitions(new Standing(state(), Set.of()))) {
      counts.add(Catalog.of(state()).byId().get(topic.id()).partitions());
      commit(List.of(write));
    }
    settle(first);

    assertThat(counts).containsExactly(4, 4, 6, 6, 6, 6, 6, 6);
    assertThat(state().placedCount(grown)).isEqualTo(12);
    assertThat(state().placedCount(topic)).as("in a view that is behind on the topic").isEqualTo(4);
    assertThat(state().partitionsOf(grown).subList(0, 4)).isEqualTo(before);
    assertThat(leaderCounts(grown)).isEqualTo(Map.of(1, 6L, 2, 6L));
  }

  @Test
  void aSuccessorFinishesAHalfPlacedTopicAndTheDeposedControllerCannot() {
    TopicNode topic = createTopic("orders", 1200);
    List<List<Write>> planned = decide(first).transactions();
    commit(planned.get(0));
    assertThat(state().isPlaced(topic)).isFalse();

    store.remove(one);
    commit(decide(second).transactions().get(0));
    assertThat(planned.subList(1, planned.size())).isNotEmpty().noneMatch(this::commit);

    store.put(one);
    settle(second);
    assertThat(leaderCounts(topic)).isEqualTo(Map.of(1, 600L, 2, 600L));
  }

  @Test
  void aMissingBrokerIsDeadOnlyOneTimeoutIntoTheControllersSession() {
    TopicNode topic = createTopic("orders", 2);
    settle(first);
    pass(Duration.ofHours(1));
    session = store.openSession();
    store.remove(two);

    assertThat(decide(first)).isEqualTo(new Decision(List.of(), SESSION));
    pass(SESSION.minusMillis(1));
    assertThat(decide(first).transactions()).isEmpty();
    pass(Duration.ofMillis(1));
    settle(first);
    assertThat(heldBy(2, topic).leader()).isEqualTo(PartitionNode.NO_LEADER);

    store.put(two);
    settle(first);
    assertThat(heldBy(2, topic).leader()).isEqualTo(2);
    assertThat(heldBy(2, topic).leaderEpoch()).isEqualTo(2);
    assertThat(heldBy(1, topic).leaderEpoch()).isZero();
  }

  @Test
  void aRestartedBrokerLeadsInAHigherEpochAtOnce() {
    TopicNode topic = createTopic("orders", 2);
    settle(first);
    RegistrationNode again = start(2, 1);
    settle(first);
    assertThat(heldBy(2, topic).leaderIncarnation()).isEqualTo(again.incarnation());
    assertThat(heldBy(2, topic).leaderEpoch()).isEqualTo(1);
  }

  @Test
  void aRestartedControllerResumesAtOnceAndItsOldSelfStaysOut() {
    RegistrationNode again = start(1, 1);
    settle(controllerOf(again));
    pass(Duration.ofHours(1));
    settle(first);
    assertThat(state().controller().node())
        .isEqualTo(new ControllerNode(2, 1, again.incarnation()));
  }

  @Test
  void aBrokerThatIsKeptWaitingDeposesASilentController() {
    Controller third = controllerOf(start(3, 1));
    assertThat(decide(third)).isEqualTo(new Decision(List.of(), Controller.FIRST_PATIENCE));
    pass(Controller.FIRST_PATIENCE);
    settle(third);
    assertThat(state().controller().node().broker()).isEqualTo(3);
    assertThat(state().ring().node().has(3)).isTrue();
  }

  @Test
  void aDropOrderNamesEveryCopyBeforeAnyNodeGoes() {
    TopicNode topic = createTopic("orders", 1200);
    settle(first);
    store.remove(two);
    store.put(topic.with(TopicNode.Stage.DELETED));

    decide(first).transactions().forEach(this::commit);
    var order =
        new DropNode(
            topic.id(),
            List.of(new DropNode.Copy(1, one.directory()), new DropNode.Copy(2, two.directory())));
    assertThat(state().isPlaced(topic)).isTrue();
    settle(first);
    assertThat(state().drops()).extracting(Stored::node).containsExactly(order);
    assertThat(state().topics()).isEmpty();
    assertThat(state().partitions()).isEmpty();
  }

  @Test
  void aTopicWhoseNodeIsMissingIsNotDropped() {
    TopicNode topic = createTopic("orders", 2);
    settle(first);
    store.remove(topic);
    pass(Duration.ofHours(1));
    assertThat(decide(first).transactions()).isEmpty();
  }

  private ClusterState state() {
    return store.state(session);
  }

  private boolean commit(List<Write> writes) {
    return store.commit(session, writes);
  }

  /** Registers a new incarnation, and leaves any older registration to expire. */
  private RegistrationNode start(int broker, double weight) {
    var registration =
        new RegistrationNode(
            new Member(broker, "", weight),
            new UUID(0, broker),
            UUID.randomUUID(),
            store.openSession(),
            "host",
            1,
            null);
    var binding =
        BindingNode.first(broker, registration.directory(), registration.incarnation(), "host", 1);
    Stored<BindingNode> last = state().bindings().get(broker);
    store.put(last == null ? binding : binding.after(last.node(), null));
    store.put(registration);
    return registration;
  }

  private TopicNode createTopic(String name, int partitions) {
    var topic =
        new TopicNode(
            UUID.randomUUID(), name, partitions, 1, Map.of(), false, TopicNode.Stage.IN_USE);
    store.put(topic);
    return topic;
  }

  private static Controller controllerOf(RegistrationNode broker) {
    return new Controller(broker.member().id(), broker.incarnation(), Runnable::run);
  }

  private Decision decide(Controller controller) {
    return controller.decide(new Standing(state(), Set.of()), SESSION, nowNanos);
  }

  private void settle(Controller controller) {
    for (int round = 0; round < 5; round++) {
      for (List<Write> transaction : decide(controller).transactions()) {
        assertThat(commit(transaction)).isTrue();
      }
    }
    assertThat(decide(controller).transactions()).isEmpty();
  }

  private void pass(Duration time) {
    nowNanos += time.toNanos();
  }

  private Map<Integer, Long> leaderCounts(TopicNode topic) {
    return state().partitionsOf(topic).stream()
        .collect(groupingBy(p -> p.node().leader(), counting()));
  }

  private PartitionNode heldBy(int broker, TopicNode topic) {
    return state().partitionsOf(topic).stream()
        .map(Stored::node)
        .filter(partition -> partition.replicas().contains(broker))
        .findAny()
        .orElseThrow();
  }
}
