package dev.gyre.broker.simulation;

import static dev.gyre.broker.simulation.Check.ACKNOWLEDGED_IS_COMMITTED;
import static dev.gyre.broker.simulation.Check.COMMITTED_IS_ON_EVERY_WHOLE_REPLICA;
import static dev.gyre.broker.simulation.Check.CONSUMERS_SEE_ONLY_COMMITTED;
import static dev.gyre.broker.simulation.Check.END_NEVER_GOES_BACK;
import static dev.gyre.broker.simulation.Check.LEADER_HAS_ALL_THAT_IS_COMMITTED;
import static dev.gyre.broker.simulation.Check.LONGEST_LOG_WINS;
import static dev.gyre.broker.simulation.Check.NEVER_OUTDATED;
import static dev.gyre.broker.simulation.Check.NO_LOSS_WHILE_A_REPLICA_IS_WHOLE;
import static dev.gyre.broker.simulation.Check.ONE_RECORD_PER_OFFSET;
import static dev.gyre.broker.simulation.Check.SET_KEEPS_ITS_MINIMUM;
import static dev.gyre.broker.simulation.Check.STORED_ONCE_AND_IN_ORDER;

import dev.gyre.broker.replication.Horizon;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seat;
import dev.gyre.zookeeper.TopicNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/**
 * All that any leader of one partition has committed, and the checks against it. It judges a seat
 * by what befell the machine, and never by what the logic under test believes.
 *
 * <p>An election after a loss starts the history again from the winner's log, and voids whatever
 * leaders of earlier epochs say after it.
 */
final class History {
  final PartitionRef partition;
  final List<RecordBatch> committed = new ArrayList<>();

  /** What ZooKeeper has now. Null until the partition is placed. */
  PartitionNode node;

  final Custody custody;
  final Remains remains;
  final Descent descent;

  TopicNode topic;

  /** Takes each batch as it is first committed. */
  Consumer<RecordBatch> onCommitted = batch -> {};

  private final World world;
  private final Map<Long, Integer> nextSequences = new HashMap<>();

  /**
   * By epoch and offset, all that was ever committed. A log that wins after a loss may have shed
   * it.
   */
  private final Map<List<Long>, RecordBatch> archive = new HashMap<>();

  /**
   * From a restore of ZooKeeper until the election that ends it, the node is not to be believed.
   */
  private boolean restored;

  History(World world, TopicNode topic, int index) {
    this.world = world;
    this.topic = topic;
    partition = new PartitionRef(topic.id(), index);
    custody = new Custody(world, this);
    remains = new Remains(world, this);
    descent = new Descent(world, this);
  }

  String name() {
    return topic.name() + "/" + partition.partition();
  }

  boolean isCompacted() {
    return "true".equals(topic.settings().get("compact"));
  }

  /** The broker that ZooKeeper names as the leader, if it leads; else null. */
  FakeBroker leader() {
    FakeBroker named =
        node == null || node.vacancy() != null ? null : world.machine(node.leader()).broker;
    return named != null && named.leads(partition) ? named : null;
  }

  long end() {
    return committed.isEmpty() ? 0 : committed.get(committed.size() - 1).endOffset();
  }

  int lossEpoch() {
    return node == null ? -1 : node.lossEpoch();
  }

  void onNode(PartitionNode next) {
    PartitionNode last = node;
    node = next;
    world.clock.note(() -> "ZooKeeper has " + this);
    if (last == null || (restored && next.lossEpoch() <= last.lossEpoch())) {
      return;
    }
    NEVER_OUTDATED.require(next.vacancy() == null || !next.vacancy().outdated(), this::toString);
    if (restored) {
      restored = false;
      startAgainFrom(world.machine(next.leader()).logs.copy(partition));
    } else if (next.lossEpoch() != last.lossEpoch()) {
      onLoss(last);
    } else {
      SET_KEEPS_ITS_MINIMUM.require(
          next.inSync().size()
              >= Math.min(last.inSync().size(), Math.min(last.minInSync(), next.minInSync())),
          this::toString);
    }
    custody.onNode(last, next);
    descent.onNode(last, next);
    if (next.leaderEpoch() != last.leaderEpoch()) {
      world.count(next.vacancy() == null ? Sight.ELECTION : Sight.VACANCY);
      world.onTurningPoint(next.vacancy() == null ? next.leader() : last.leader());
    }
    for (Seat seat : next.inSync()) {
      if (!last.inSync().contains(seat)) {
        world.count(Sight.JOIN);
        world.onTurningPoint(seat.broker());
      }
    }
    checkSeats();
  }

  void onRestore() {
    restored = true;
    custody.onRestore();
  }

  /** Follows the commit offset of a term that has just begun. */
  void watch(FakeBroker leader, Horizon horizon) {
    int epoch = leader.epochOf(partition);
    world.clock.note(() -> "broker %d leads %s in %d".formatted(leader.id, name(), epoch));
    if (world.machines.stream()
        .anyMatch(
            one -> one.broker != null && one != leader.machine && one.broker.leads(partition))) {
      world.count(Sight.TWO_LEADERS);
    }
    long[] checked = {0};
    Runnable check =
        () -> {
          if (!horizon.hasEnded()) {
            archive(leader.logs.copy(partition), checked[0], horizon.offset());
            if (epoch >= lossEpoch()) {
              onCommit(leader, checked[0], horizon.offset());
            }
            checked[0] = horizon.offset();
          }
        };
    horizon.watch(check);
    check.run();
  }

  void onAcknowledged(FakeBroker leader, RecordBatch sent, long offset) {
    world.count(Sight.ACKNOWLEDGEMENT);
    int index = FakeLogs.countBefore(committed, offset);
    ACKNOWLEDGED_IS_COMMITTED.require(
        isVoid(leader)
            || (index < committed.size()
                && committed.get(index).baseOffset() == offset
                && committed.get(index).producerId() == sent.producerId()
                && committed.get(index).baseSequence() == sent.baseSequence()),
        () ->
            "broker %d gave offset %d for %s in %s".formatted(leader.id, offset, name(sent), this));
  }

  void onRead(FakeBroker leader, List<RecordBatch> batches) {
    long last = batches.get(batches.size() - 1).endOffset();
    int first = FakeLogs.countBefore(committed, batches.get(0).baseOffset());
    CONSUMERS_SEE_ONLY_COMMITTED.require(
        isVoid(leader)
            || (last <= end()
                && agreed(leader.logs.copy(partition), first)
                    >= FakeLogs.countBefore(committed, last)),
        () -> "broker %d showed offsets up to %d in %s".formatted(leader.id, last, this));
  }

  /** Returns what checks the answer to a question for the end that is asked now. */
  LongConsumer onQuestion(FakeBroker leader) {
    long floor = end();
    int loss = lossEpoch();
    return answer -> {
      world.count(Sight.CONFIRMED_END);
      END_NEVER_GOES_BACK.require(
          isVoid(leader) || loss != lossEpoch() || (answer >= floor && answer <= end()),
          () -> "broker %d said %d after %d in %s".formatted(leader.id, answer, floor, this));
    };
  }

  void checkSeats() {
    if (node != null && !restored) {
      checkSeats(0);
    }
  }

  /** Whether the machine's log is just what is committed. */
  boolean isMatchedBy(Machine machine) {
    FakeCopy log = machine.logs.copy(partition);
    remains.check(machine);
    return log.state.endOffset() == end() && holds(log, 0);
  }

  /** Whether the machine keeps the first committed batches, as safely as the topic asks. */
  boolean isKeptBy(Machine machine, int batches) {
    FakeLogs logs = machine.logs;
    return agreed(topic.everUnsynced() ? logs.copy(partition) : logs.durableCopy(partition))
        >= batches;
  }

  boolean isOnDiskOf(Machine machine) {
    return holds(machine.logs.durableCopy(partition), 0);
  }

  boolean hasWholeSeat(Machine machine) {
    Seat seat = node.seatOf(machine.id);
    return seat != null && isWhole(seat);
  }

  boolean isWhole(Seat seat) {
    return world.machine(seat.broker()).isWhole(seat, topic);
  }

  /** The offset up to which the log is of this history. */
  long agreedEnd(FakeCopy log) {
    int count = agreed(log);
    return count == 0 ? 0 : committed.get(count - 1).endOffset();
  }

  boolean isVoid(FakeBroker leader) {
    return leader.epochOf(partition) < lossEpoch();
  }

  @Override
  public String toString() {
    return node == null
        ? name() + ", not placed"
        : "%s on %s, epoch %d, leader %d, in sync %s of at least %d, committed to %d%s%s"
            .formatted(
                name(),
                describe(node.assignment()),
                node.leaderEpoch(),
                node.leader(),
                node.inSync().stream().map(seat -> seat.broker() + "#" + seat.run()).toList(),
                node.minInSync(),
                end(),
                node.seal() == null ? "" : ", " + node.seal(),
                node.vacancy() == null ? "" : ", " + node.vacancy());
  }

  private static String describe(Assignment assignment) {
    return assignment.replicas()
        + (assignment.move() == null
            ? ""
            : " moving from %s to %s".formatted(assignment.origin(), assignment.goal()))
        + (assignment.retired().isEmpty() ? "" : " retired " + assignment.retired());
  }

  private void archive(FakeCopy log, long from, long to) {
    for (RecordBatch batch :
        log.batches.subList(
            FakeLogs.countBefore(log.batches, from), FakeLogs.countBefore(log.batches, to))) {
      if (!batch.isThinned()) {
        archive.put(List.of((long) batch.leaderEpoch(), batch.baseOffset()), batch);
      }
    }
  }

  private void onCommit(FakeBroker leader, long checked, long offset) {
    world.clock.note(() -> "broker %d commits %s to %d".formatted(leader.id, name(), offset));
    FakeCopy log = leader.logs.copy(partition);
    int known = committed.size();
    Supplier<String> detail =
        () -> "broker %d committed others up to %d in %s".formatted(leader.id, offset, this);
    ONE_RECORD_PER_OFFSET.require(
        agreed(log, FakeLogs.countBefore(committed, checked))
            >= FakeLogs.countBefore(committed, offset),
        detail);
    while (end() < offset) {
      RecordBatch batch = archive.get(List.of((long) log.state.epochs().epochAt(end()), end()));
      ONE_RECORD_PER_OFFSET.require(batch != null, detail);
      add(batch);
      descent.onCommitted(batch);
      onCommitted.accept(batch);
    }
    checkSeats(known);
  }

  private void add(RecordBatch batch) {
    if (batch.producerId() != RecordBatch.NO_PRODUCER) {
      Integer expected = nextSequences.put(batch.producerId(), batch.endSequence());
      STORED_ONCE_AND_IN_ORDER.require(
          batch.baseSequence() == (expected == null ? 0 : expected),
          () -> "%s came where sequence %s was due in %s".formatted(name(batch), expected, this));
    }
    committed.add(batch);
    remains.add(batch);
  }

  private void checkSeats(int from) {
    descent.checkEnd();
    for (Seat seat : node.inSync()) {
      Machine machine = world.machine(seat.broker());
      if (isWhole(seat)) {
        COMMITTED_IS_ON_EVERY_WHOLE_REPLICA.require(
            holds(machine.logs.copy(partition), from)
                && (topic.everUnsynced() || holds(machine.logs.durableCopy(partition), from)),
            () -> "broker %d lacks some of %s".formatted(machine.id, this));
        remains.checkStart(
            machine,
            topic.everUnsynced()
                ? machine.logs.copy(partition)
                : machine.logs.durableCopy(partition));
      }
    }
    FakeBroker leader = node.vacancy() == null ? world.machine(node.leader()).broker : null;
    if (leader != null && leader.incarnation.equals(node.leaderIncarnation())) {
      LEADER_HAS_ALL_THAT_IS_COMMITTED.require(
          holds(leader.logs.copy(partition), from), this::toString);
      remains.checkStart(leader.machine, leader.logs.copy(partition));
    }
  }

  private void onLoss(PartitionNode vacant) {
    world.count(Sight.LOSS_ELECTION);
    NO_LOSS_WHILE_A_REPLICA_IS_WHOLE.require(
        vacant.inSync().stream().noneMatch(this::isWhole)
            && (topic.everUnsynced() || vacant.vacancy().lossAccepted()),
        this::toString);
    Machine winner = world.machine(node.leader());
    FakeCopy log = winner.logs.copy(partition);
    if (!vacant.vacancy().lossAccepted() && winner.runsAs(node.inSync().get(0))) {
      for (int other : node.replicas()) {
        Machine machine = world.machine(other);
        // A crash since its report may have brought back a tail that it had cut.
        boolean crashed =
            machine.broker == null
                || vacant.vacancy().reports().stream()
                    .anyMatch(one -> one.from().broker() == other && !machine.runsAs(one.from()));
        LONGEST_LOG_WINS.require(
            crashed || agreed(machine.logs.copy(partition)) <= agreed(log),
            () -> "broker %d has more in %s".formatted(other, this));
      }
    }
    startAgainFrom(log);
  }

  private void startAgainFrom(FakeCopy log) {
    List<RecordBatch> kept = List.copyOf(committed.subList(0, agreed(log)));
    committed.clear();
    nextSequences.clear();
    remains.onLoss();
    kept.forEach(this::add);
  }

  private boolean holds(FakeCopy log, int from) {
    return agreed(log, from) == committed.size();
  }

  private int agreed(FakeCopy log) {
    return agreed(log, 0);
  }

  /** How many of the committed batches the log has, taking some of them for granted. */
  private int agreed(FakeCopy log, int granted) {
    int count = granted;
    while (count < committed.size() && has(log, committed.get(count))) {
      count++;
    }
    return count;
  }

  /** What is trimmed or thinned is known by its epoch here, and {@link Remains} checks the rest. */
  private static boolean has(FakeCopy log, RecordBatch batch) {
    if (batch.endOffset() > log.state.endOffset()) {
      return false;
    }
    RecordBatch own = log.batchAt(batch.baseOffset());
    return own == null || own.isThinned()
        ? log.state.epochs().epochAt(batch.baseOffset()) == batch.leaderEpoch()
        : own.bytes().equals(batch.bytes());
  }

  private static String name(RecordBatch batch) {
    return "sequence %d of producer %d (offset %d, epoch %d)"
        .formatted(
            batch.baseSequence(), batch.producerId(), batch.baseOffset(), batch.leaderEpoch());
  }
}
