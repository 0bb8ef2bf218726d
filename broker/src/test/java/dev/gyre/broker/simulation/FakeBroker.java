package dev.gyre.broker.simulation;

import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.replication.DiskWatch;
import dev.gyre.broker.replication.Downlink;
import dev.gyre.broker.replication.Horizon;
import dev.gyre.broker.replication.Replicator;
import dev.gyre.broker.replication.Term;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * One run of a broker: the real {@link Replicator} and {@link DiskWatch}, wired as a broker does.
 */
final class FakeBroker implements FakeNetwork.Server {
  private static final long TICK = Clock.micros(Replicator.TICK);

  final int id;
  final UUID incarnation;
  final UUID directory;
  final Machine machine;
  final FakeLogs logs;
  final Life life;
  final Replicator replicator;
  final FakeAppender appender;
  final FakeMembership membership;
  final FakeCompactor compactor;
  final FakeGroups groups;

  /** Whether the machine has since lost what this run had not synced, or even what it had. */
  boolean memoryLost;

  boolean diskLost;

  /** When the read began that gave its replicas their view. */
  long viewSince;

  private final World world;
  private final DiskWatch diskWatch;
  private final FakePeer[] peers = new FakePeer[Wires.HOSTS];

  /** By partition, the last term that it began. */
  private final Map<PartitionRef, Reign> reigns = new HashMap<>();

  private Standing queuedView;
  private long queuedViewSince;
  private boolean tickQueued;
  private boolean probing;
  private boolean serving;
  private Runnable onRelieved;

  private record Reign(int epoch, Horizon committed) {}

  FakeBroker(World world, Machine machine) {
    this.world = world;
    this.machine = machine;
    id = machine.id;
    incarnation = world.dice.uuid();
    directory = machine.directory;
    logs = machine.logs;
    life = new Life(world.clock);
    replicator = new Replicator(id, incarnation, world.setup.lagTimeout(), logs);
    diskWatch = new DiskWatch(world.setup.lagTimeout());
    appender = new FakeAppender(world, machine, life, this::flush);
    membership = new FakeMembership(world, this);
    compactor = new FakeCompactor(world, this);
    groups = new FakeGroups(world, this);
  }

  /** Shows the replicas the cluster as it was before this run joined. */
  void begin(Standing before) {
    appender.run(() -> replicator.onCluster(before));
    life.after(TICK, this::tick);
  }

  void apply(Standing view, long readSince) {
    if (queuedView == null) {
      appender.run(this::applyQueuedView);
    }
    queuedView = view;
    queuedViewSince = readSince;
    life.after(0, () -> updatePeers(view));
    if (!serving && view.isAdmitted(id, incarnation)) {
      serving = true;
      world.network.serve(id, this);
    }
    if (onRelieved != null && !view.binding(id).fit() && view.isRelieved(id)) {
      world.count(Sight.HANDOVER);
      life.after(world.scheduling.next(), onRelieved);
    }
  }

  /** Runs the task once its partitions can do without it, or it has waited long enough. */
  void handOver(Runnable then) {
    boolean possible = serving && membership.client.isConnected();
    life.after(possible ? Clock.micros(world.setup.lagTimeout()) : 0, then);
    if (possible) {
      onRelieved = then;
      membership.leave();
    }
  }

  boolean isServing() {
    return serving && !life.isOver();
  }

  boolean leads(PartitionRef partition) {
    return !life.isOver() && replicator.term(partition) != null;
  }

  /** The epoch in which it leads the partition, or last did. */
  int epochOf(PartitionRef partition) {
    return reigns.get(partition).epoch;
  }

  @Override
  public void onMessage(Downlink from, FromFollower message) {
    life.run(() -> appender.run(() -> replicator.onMessage(from, message)));
  }

  @Override
  public void onClosed(Downlink link) {
    life.run(() -> appender.run(() -> replicator.onClosed(link)));
  }

  @Override
  public List<RecordBatch> read(PartitionRef partition, long from, long to) {
    return logs.read(partition, from, to);
  }

  private void flush() {
    if (replicator.flush()) {
      membership.wakeProposer();
    }
  }

  private void applyQueuedView() {
    Standing view = queuedView;
    queuedView = null;
    viewSince = queuedViewSince;
    replicator.onCluster(view);
    for (Stored<PartitionNode> stored :
        view.state().partitionsAt(TopicNode.Stage.IN_USE).toList()) {
      History history = world.historyOf(stored.node());
      Term term = replicator.term(history.partition);
      Reign last = reigns.get(history.partition);
      if (term != null && (last == null || last.committed != term.committed())) {
        reigns.put(history.partition, new Reign(stored.node().leaderEpoch(), term.committed()));
        history.watch(this, term.committed());
        if (history == world.groups) {
          groups.wake();
        }
      }
    }
  }

  private void updatePeers(Standing view) {
    for (Stored<BindingNode> stored : view.state().bindings().values()) {
      BindingNode binding = stored.node();
      int other = binding.broker();
      if (other == id) {
        continue;
      }
      if (peers[other] == null || !peers[other].incarnation.equals(binding.incarnation())) {
        if (peers[other] != null) {
          peers[other].close();
        }
        peers[other] = new FakePeer(world, this, binding);
      }
      peers[other].update(view.isRegistered(other));
    }
  }

  private void tick() {
    if (!tickQueued) {
      tickQueued = true;
      appender.run(
          () -> {
            tickQueued = false;
            replicator.onTick();
          });
    }
    boolean wasHung = diskWatch.isHung();
    diskWatch.onTick(probing, logs.durable());
    if (!probing) {
      probing = true;
      appender.runBulky(this::probe);
    }
    if (diskWatch.isHung() != wasHung) {
      world.count(Sight.HUNG_DISK_NOTICED);
      membership.setDiskHung(!wasHung);
    }
    life.after(TICK, this::tick);
  }

  private void probe() {
    if (world.dice.chance(world.checkpointChance)) {
      logs.checkpoint();
    }
    if (logs.written() == logs.durable()) {
      probing = false;
    } else {
      logs.sync(() -> probing = false);
    }
  }
}
