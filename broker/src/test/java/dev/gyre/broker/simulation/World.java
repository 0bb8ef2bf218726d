package dev.gyre.broker.simulation;

import dev.gyre.broker.cluster.Orders;
import dev.gyre.broker.controller.GroupTopicPlan;
import dev.gyre.broker.replication.Term;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Member;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.RebalanceNode;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.SettingsNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * A cluster with one topic besides that of the groups, and all that surrounds it. It starts with
 * every machine down.
 */
final class World {
  static final GyreException NOT_LEADER = Term.notLeader();

  final Setup setup;
  final Dice dice;
  final Clock clock = new Clock();
  final Latency scheduling;
  final Latency diskLatency;
  final Latency zooKeeperLatency;
  final Wires wires;
  final FakeNetwork network;
  final FakeZooKeeper zooKeeper;
  final List<Machine> machines = new ArrayList<>();

  /** The partitions of both topics. */
  final List<History> histories = new ArrayList<>();

  /** Those of the topic of records, by number. */
  final List<History> partitions = new ArrayList<>();

  final KeyAudit keys = new KeyAudit(this);
  final List<Client> clients = new ArrayList<>();
  final RingWatch ring = new RingWatch(this);
  final long[] sights = new long[Sight.values().length];

  int zooKeeperOutages;
  double lostWriteChance;
  double checkpointChance;
  long nextProducerId;

  /** As {@link FakeLogs#segmentOffsets}, for disks to come. */
  int segmentOffsets = 1;

  /** Every split and merge that is stored, placed or not. It has no ends. */
  Lineage shape;

  /** The one partition of the groups' topic, once there is that topic. */
  History groups;

  GroupAudit audit;

  /** Told of a broker that is in the middle of an election, a join, a truncation or a move. */
  IntConsumer turningPoints = broker -> {};

  private final long operatorSession;
  private final List<Consumer<History>> partitionTakers = new ArrayList<>();

  World(Setup setup, Dice dice) {
    this.setup = setup;
    this.dice = dice;
    scheduling = new Latency(dice, dice.spread(setup.pace() / 20, setup.pace() / 2));
    diskLatency = new Latency(dice, dice.spread(setup.pace() / 2, setup.pace() * 4));
    zooKeeperLatency = new Latency(dice, dice.spread(setup.pace() / 2, setup.pace() * 2));
    wires = new Wires(clock, dice, new Latency(dice, setup.pace()));
    network = new FakeNetwork(wires, 3 * lag());
    zooKeeper = new FakeZooKeeper(dice.uuid());
    var topic =
        new TopicNode(
            dice.uuid(),
            "orders",
            setup.partitions(),
            setup.replicas(),
            setup.topicSettings(),
            !setup.syncs(),
            TopicNode.Stage.IN_USE);
    for (int id = 1; id <= setup.brokers(); id++) {
      machines.add(new Machine(this, id));
    }
    growTo(topic);
    operatorSession = zooKeeper.openSession();
    zooKeeper.put(new SettingsNode(setup.settings()));
    zooKeeper.onChange(this::onChange);
    zooKeeper.put(topic);
  }

  /** Starts a broker that the cluster has never seen. */
  Machine join() {
    var machine = new Machine(this, machines.size() + 1);
    machines.add(machine);
    machine.start();
    return machine;
  }

  Machine machine(int id) {
    return machines.get(id - 1);
  }

  TopicNode topic() {
    return histories.get(0).topic;
  }

  History historyOf(PartitionRef partition) {
    return partition.topicId().equals(topic().id())
        ? partitions.get(partition.partition())
        : groups;
  }

  History historyOf(PartitionNode node) {
    return historyOf(new PartitionRef(node.topic(), node.index()));
  }

  /** Hands over the partitions of the topic of records, now and as they are added. */
  void forEachPartition(Consumer<History> taker) {
    partitions.forEach(taker);
    partitionTakers.add(taker);
  }

  /** As the first consumer of a group does. */
  void createGroupTopic() {
    var topic =
        new TopicNode(
            dice.uuid(),
            Groups.TOPIC,
            1,
            GroupTopicPlan.replicasOn(state().ring().node()),
            Map.of("compact", "true"),
            false,
            TopicNode.Stage.IN_USE);
    groups = new History(this, topic, 0);
    audit = new GroupAudit(this);
    histories.add(groups);
    zooKeeper.put(topic);
  }

  /** What ZooKeeper has now. */
  ClusterState state() {
    return zooKeeper.state(0);
  }

  long lag() {
    return Clock.micros(setup.lagTimeout());
  }

  void alterTopic(int minInSync, boolean syncs) {
    clock.note(() -> "the topic gets min-in-sync %d, syncs %b".formatted(minInSync, syncs));
    order(Orders.alterTopic(topic().name(), 0, setup.with(minInSync, syncs).topicSettings()));
  }

  /** Stores an operator's order at once, or throws its refusal. */
  void order(Orders.Order order) {
    for (List<Write> writes; !(writes = order.next(state())).isEmpty(); ) {
      if (!zooKeeper.commit(operatorSession, writes)) {
        throw new IllegalStateException("ZooKeeper has refused " + writes);
      }
    }
  }

  /** Takes ZooKeeper back to a backup. Every broker has to be down. */
  void restore(Snapshot backup) {
    clock.note(() -> "ZooKeeper is restored");
    for (Machine machine : machines) {
      Stored<BindingNode> binding = backup.state(0, 0).bindings().get(machine.id);
      machine.forgetRunsAfter(binding == null ? -1 : binding.node().run());
    }
    histories.forEach(History::onRestore);
    ring.onRestore();
    zooKeeper.restore(backup);
  }

  void count(Sight sight) {
    sights[sight.ordinal()]++;
  }

  long seen(Sight sight) {
    return sights[sight.ordinal()];
  }

  void onTurningPoint(int broker) {
    turningPoints.accept(broker);
  }

  /** Runs until all is as if nothing had ever gone wrong, and has been quiet for a while. */
  void settle() {
    // The wait before leadership goes back can have doubled six times.
    long deadline = clock.now() + 100 * lag();
    long quietSince = clock.now();
    long activity = activity();
    while (clock.now() - quietSince < 3 * lag() / 2) {
      clients.forEach(Client::wake);
      clock.run(lag() / 2);
      String unsettled = Calm.lackIn(this);
      if (unsettled != null || activity != activity()) {
        Check.PROGRESS.require(unsettled == null || clock.now() < deadline, () -> unsettled);
        Check.QUIET_WHEN_IDLE.require(clock.now() < deadline + 10 * lag(), histories::toString);
        quietSince = clock.now();
        activity = activity();
      }
    }
    ring.onSettled();
  }

  private long activity() {
    long sum = network.messages + zooKeeper.generation();
    for (Machine machine : machines) {
      sum += machine.logs.written();
    }
    return sum;
  }

  private void growTo(TopicNode topic) {
    shape = Lineage.of(topic.roots(), topic.reshapes(), Map.of());
    while (partitions.size() < topic.partitions()) {
      var history = new History(this, topic, partitions.size());
      partitions.add(history);
      histories.add(history);
      partitionTakers.forEach(taker -> taker.accept(history));
    }
  }

  private void onChange() {
    ClusterState state = state();
    clock.note(() -> "ZooKeeper has " + describe(state));
    histories.forEach(history -> history.topic = state.topics().get(history.topic.id()).node());
    if (topic().partitions() > partitions.size()) {
      growTo(topic());
    }
    state.bindings().forEach((id, stored) -> machine(id).onBinding(stored.node()));
    ring.onChange(state);
    for (Stored<PartitionNode> stored : state.partitionsAt(TopicNode.Stage.IN_USE).toList()) {
      History history = historyOf(stored.node());
      if (history.node != stored.node()) {
        history.onNode(stored.node());
      }
    }
    for (Machine machine : machines) {
      if (machine.broker != null) {
        machine.broker.membership.client.onChange();
      }
    }
  }

  private static String describe(ClusterState state) {
    RingNode ring = state.ring().node();
    RebalanceNode asked = state.rebalance().node();
    return "ring %d of %s, lost %s, balanced %d%s%s, controller %d, registered %s, runs %s"
        .formatted(
            ring.version(),
            ring.members().stream().map(Member::id).toList(),
            ring.lost(),
            asked.balancedRing(),
            asked.paused() ? ", paused" : "",
            asked.openOrder() == null ? "" : ", order to " + asked.openOrder().aim(),
            state.controller().node().broker(),
            state.alive().keySet(),
            state.bindings().values().stream()
                .map(Stored::node)
                .map(one -> one.broker() + "#" + one.run() + (one.fit() ? "" : " unfit"))
                .toList());
  }
}
