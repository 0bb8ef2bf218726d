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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;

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

  private final World world;
  private final Map<Long, Integer> nextSequences = new HashMap<>();

  /**
   * From a restore of ZooKeeper until the election that ends it, the node is not to be believed.
   */
  private boolean restored;

  History(World world, PartitionRef partition) {
    this.world = world;
    this.partition = partition;
    custody = new Custody(world, this);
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
      startAgainFrom(world.machine(next.leader()).logs.batches(partition));
    } else if (next.lossEpoch() != last.lossEpoch()) {
      onLoss(last);
    } else {
      SET_KEEPS_ITS_MINIMUM.require(
          next.inSync().size()
              >= Math.min(last.inSync().size(), Math.min(last.minInSync(), next.minInSync())),
          this::toString);
    }
    custody.onNode(last, next);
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
    world.clock.note(() -> "broker %d leads %d in %d".formatted(leader.id, node.index(), epoch));
    if (world.machines.stream()
        .anyMatch(
            one -> one.broker != null && one != leader.machine && one.broker.leads(partition))) {
      world.count(Sight.TWO_LEADERS);
    }
    int[] checked = {0};
    Runnable check =
        () -> {
          if (epoch >= lossEpoch() && !horizon.hasEnded()) {
            checked[0] = onCommit(leader, checked[0], horizon.offset());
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
    int first = FakeLogs.countBefore(committed, batches.get(0).baseOffset());
    for (int i = 0; i < batches.size() && !isVoid(leader); i++) {
      RecordBatch read = batches.get(i);
      CONSUMERS_SEE_ONLY_COMMITTED.require(
          first + i < committed.size() && same(read, committed.get(first + i)),
          () -> "broker %d showed %s in %s".formatted(leader.id, name(read), this));
    }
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
    List<RecordBatch> log = machine.logs.batches(partition);
    return log.size() == committed.size() && holds(log, 0);
  }

  /** Whether the machine keeps the first committed batches, as safely as the topic asks. */
  boolean isKeptBy(Machine machine, int batches) {
    FakeLogs logs = machine.logs;
    return agreed(
            world.topic().everUnsynced() ? logs.batches(partition) : logs.durableBatches(partition))
        >= batches;
  }

  boolean isOnDiskOf(Machine machine) {
    return holds(machine.logs.durableBatches(partition), 0);
  }

  boolean hasWholeSeat(Machine machine) {
    Seat seat = node.seatOf(machine.id);
    return seat != null && machine.isWhole(seat);
  }

  @Override
  public String toString() {
    return node == null
        ? "partition %d, not placed".formatted(partition.partition())
        : "partition %d on %s, epoch %d, leader %d, in sync %s of at least %d, committed to %d%s"
            .formatted(
                node.index(),
                describe(node.assignment()),
                node.leaderEpoch(),
                node.leader(),
                node.inSync().stream().map(seat -> seat.broker() + "#" + seat.run()).toList(),
                node.minInSync(),
                end(),
                node.vacancy() == null ? "" : ", " + node.vacancy());
  }

  private static String describe(Assignment assignment) {
    return assignment.replicas()
        + (assignment.move() == null
            ? ""
            : " moving from %s to %s".formatted(assignment.origin(), assignment.goal()))
        + (assignment.retired().isEmpty() ? "" : " retired " + assignment.retired());
  }

  /** Returns how many of the leader's batches are now checked. */
  private int onCommit(FakeBroker leader, int checked, long offset) {
    world.clock.note(() -> "broker %d commits %d to %d".formatted(leader.id, node.index(), offset));
    List<RecordBatch> log = leader.logs.batches(partition);
    int known = committed.size();
    int count = FakeLogs.countBefore(log, offset);
    for (int i = checked; i < count; i++) {
      RecordBatch batch = log.get(i);
      if (i < known) {
        ONE_RECORD_PER_OFFSET.require(
            same(batch, committed.get(i)),
            () -> "broker %d committed %s in %s".formatted(leader.id, name(batch), this));
      } else {
        add(batch);
      }
    }
    checkSeats(known);
    return count;
  }

  private void add(RecordBatch batch) {
    Integer expected = nextSequences.put(batch.producerId(), batch.endSequence());
    STORED_ONCE_AND_IN_ORDER.require(
        batch.baseSequence() == (expected == null ? 0 : expected),
        () -> "%s came where sequence %s was due in %s".formatted(name(batch), expected, this));
    committed.add(batch);
  }

  private void checkSeats(int from) {
    for (Seat seat : node.inSync()) {
      Machine machine = world.machine(seat.broker());
      if (machine.isWhole(seat)) {
        COMMITTED_IS_ON_EVERY_WHOLE_REPLICA.require(
            holds(machine.logs.batches(partition), from)
                && (world.topic().everUnsynced()
                    || holds(machine.logs.durableBatches(partition), from)),
            () -> "broker %d lacks some of %s".formatted(machine.id, this));
      }
    }
    FakeBroker leader = node.vacancy() == null ? world.machine(node.leader()).broker : null;
    if (leader != null && leader.incarnation.equals(node.leaderIncarnation())) {
      LEADER_HAS_ALL_THAT_IS_COMMITTED.require(
          holds(leader.logs.batches(partition), from), this::toString);
    }
  }

  private void onLoss(PartitionNode vacant) {
    world.count(Sight.LOSS_ELECTION);
    NO_LOSS_WHILE_A_REPLICA_IS_WHOLE.require(
        vacant.inSync().stream().noneMatch(seat -> world.machine(seat.broker()).isWhole(seat))
            && (world.topic().everUnsynced() || vacant.vacancy().lossAccepted()),
        this::toString);
    Machine winner = world.machine(node.leader());
    List<RecordBatch> log = winner.logs.batches(partition);
    if (!vacant.vacancy().lossAccepted() && winner.runsAs(node.inSync().get(0))) {
      for (int other : node.replicas()) {
        Machine machine = world.machine(other);
        // A crash since its report may have brought back a tail that it had cut.
        boolean crashed =
            machine.broker == null
                || vacant.vacancy().reports().stream()
                    .anyMatch(one -> one.from().broker() == other && !machine.runsAs(one.from()));
        LONGEST_LOG_WINS.require(
            crashed || agreed(machine.logs.batches(partition)) <= agreed(log),
            () -> "broker %d has more in %s".formatted(other, this));
      }
    }
    startAgainFrom(log);
  }

  private void startAgainFrom(List<RecordBatch> log) {
    List<RecordBatch> kept = List.copyOf(committed.subList(0, agreed(log)));
    committed.clear();
    nextSequences.clear();
    kept.forEach(this::add);
  }

  private boolean isVoid(FakeBroker leader) {
    return leader.epochOf(partition) < lossEpoch();
  }

  private boolean holds(List<RecordBatch> log, int from) {
    for (int i = from; i < committed.size(); i++) {
      if (i >= log.size() || !same(log.get(i), committed.get(i))) {
        return false;
      }
    }
    return true;
  }

  /** How many of the committed batches the log has. */
  private int agreed(List<RecordBatch> log) {
    int count = 0;
    while (count < Math.min(log.size(), committed.size())
        && same(log.get(count), committed.get(count))) {
      count++;
    }
    return count;
  }

  private static boolean same(RecordBatch one, RecordBatch other) {
    return one.bytes().equals(other.bytes());
  }

  private static String name(RecordBatch batch) {
    return "sequence %d of producer %d (offset %d, epoch %d)"
        .formatted(
            batch.baseSequence(), batch.producerId(), batch.baseOffset(), batch.leaderEpoch());
  }
}
