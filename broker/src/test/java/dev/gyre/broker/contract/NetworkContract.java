package dev.gyre.broker.contract;

import static dev.gyre.broker.contract.Changes.A;
import static dev.gyre.broker.contract.Changes.B;
import static dev.gyre.broker.contract.Changes.append;
import static dev.gyre.broker.contract.Nodes.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.contract.Call.Delivered;
import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.Logs;
import dev.gyre.broker.replication.Answer;
import dev.gyre.broker.replication.Append;
import dev.gyre.broker.replication.Horizon;
import dev.gyre.broker.replication.Replicator;
import dev.gyre.broker.simulation.FakeZooKeeper;
import dev.gyre.broker.store.TestStore;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.StreamOffset;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seat;
import dev.gyre.zookeeper.SettingsNode;
import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * What replication expects of a connection. Only a replicator can hold the leader's end, so a real
 * one leads two partitions as broker 1, and most tests play broker 2 by hand.
 */
abstract class NetworkContract {
  /** So long that the leader gives up on nobody. */
  static final Duration LAG_TIMEOUT = Duration.ofHours(1);

  private final FakeZooKeeper nodes = new FakeZooKeeper(new UUID(0, 0));
  private BindingNode leader;
  private Horizon committed;

  /** Starts broker 1, and returns its incarnation. */
  abstract UUID start() throws Exception;

  /** Runs the task on the leader's thread, and waits for it. */
  abstract void onLeader(BiConsumer<Replicator, Logs> task);

  /** Starts a replicator as broker 2, which dials the leader, and returns its log of A. */
  abstract LogState startFollower(Function<UUID, Standing> standingFor) throws Exception;

  abstract void dial(Call call);

  /** Closes the leader's port and connections. */
  abstract void kill();

  abstract void waitUntil(BooleanSupplier condition);

  @BeforeEach
  void lead() throws Exception {
    leader = Nodes.binding(1, start(), 1);
    for (BindingNode run : List.of(leader, Nodes.binding(2, new UUID(2, 2), 2))) {
      nodes.put(run);
      nodes.put(Nodes.registration(run, run.broker()));
    }
    nodes.put(TOPIC);
    nodes.put(Nodes.partition(0, leader));
    nodes.put(Nodes.partition(1, leader));
    showLeader();
    onLeader((replicator, logs) -> committed = replicator.term(A).committed());
  }

  @Test
  void messagesKeepTheirOrderInBothDirections() {
    Call call = connect();
    // Each claims records that the leader lacks, and is ignored if a later one has overtaken it.
    List<Long> streams = LongStream.rangeClosed(1, 200).boxed().toList();
    streams.forEach(stream -> follow(call, stream, A, 2));
    waitUntil(() -> call.messages.size() >= streams.size());
    assertThat(call.messages)
        .isEqualTo(streams.stream().map(stream -> new FromLeader.Diverged(stream, -1, 0)).toList());
  }

  @Test
  void aPushStartsAtItsOffsetAndFollowsTheHorizon() {
    produce(A, 1, 2, 3);
    Call call = connect();
    follow(call, 1, A, 2);
    waitUntil(() -> call.batches.size() >= 2);
    assertThat(call.messages).first().isInstanceOf(FromLeader.Accepted.class);
    produce(A, 4);
    waitUntil(() -> call.batches.size() >= 3);
    assertThat(call.batches)
        .containsExactly(new Delivered(1, 2, 2), new Delivered(1, 4, 3), new Delivered(1, 6, 4));
  }

  @Test
  void aPushGoesNoFurtherThanTheHorizon() {
    produce(A, 1);
    onLeader((replicator, logs) -> append(logs.find(A), 2, 0, true));
    Call call = connect();
    follow(call, 1, A, 0);
    waitUntil(() -> !call.batches.isEmpty());
    letPushesRun(call);
    assertThat(call.of(1)).containsExactly(new Delivered(1, 0, 1));
  }

  @Test
  void whatReplacesTheTailAfterAHorizonHasEndedIsNotPushed() {
    produce(A, 1);
    Call call = connect();
    follow(call, 1, A, 0);
    waitUntil(() -> !call.batches.isEmpty());
    nodes.put(
        Nodes.partition(0, leader)
            .ledBy(Nodes.binding(2, new UUID(2, 2), 2), List.of(new Seat(2, 0))));
    var deposed = new Standing(nodes.state(1), Set.of());
    // In one turn, so that the push has news of a batch that is gone before it can be read.
    onLeader(
        (replicator, logs) -> {
          replicator.append(List.of(request(A, 2)));
          replicator.onCluster(deposed);
          logs.find(A).truncate(2);
          append(logs.find(A), 3, 1, true);
        });
    letPushesRun(call);
    assertThat(call.of(1)).extracting(Delivered::producer).isSubsetOf(1L, 2L);
  }

  @Test
  void aCallerThatHangsUpCanGoOnOverANewConnection() {
    produce(A, 1);
    Call first = connect();
    follow(first, 1, A, 0);
    waitUntil(() -> !first.batches.isEmpty());
    first.hangUp.run();
    waitUntil(() -> first.refused != null);
    produce(A, 2);
    Call second = connect();
    follow(second, 2, A, 2);
    waitUntil(() -> !second.batches.isEmpty());
    assertThat(first.refused).isFalse();
    assertThat(first.batches).containsExactly(new Delivered(1, 0, 1));
    assertThat(second.batches).containsExactly(new Delivered(2, 2, 2));
  }

  @Test
  void theLeaderStopsWaitingForAJoinerThatHangsUp() {
    Call call = connect();
    follow(call, 1, A, 0);
    call.sender.accept(new FromFollower.Reached(List.of(new StreamOffset(1, 0))));
    letPushesRun(call);
    endTrials();
    produce(A, 1);
    var synced = new AtomicBoolean();
    onLeader((replicator, logs) -> logs.sync(() -> synced.set(true)));
    waitUntil(synced::get);
    assertThat(committed.offset()).isZero();
    call.hangUp.run();
    waitUntil(() -> committed.offset() == 2);
  }

  @Test
  void aReplicatorAtTheOtherEndCopiesTheLogAndEarnsASeat() throws Exception {
    produce(A, 1, 2);
    LogState copy =
        startFollower(
            incarnation -> {
              BindingNode run = Nodes.binding(2, incarnation, 2);
              nodes.put(run);
              nodes.put(Nodes.registration(run, 2));
              return new Standing(nodes.state(2), Set.of());
            });
    waitUntil(() -> copy.endOffset() == 4);
    produce(A, 3);
    waitUntil(() -> copy.endOffset() == 6 && committed.offset() == 6);
    // Only its acknowledgements can earn it a seat.
    var proposals = new CopyOnWriteArrayList<Write>();
    waitUntil(
        () -> {
          endTrials();
          onLeader((replicator, logs) -> replicator.proposals().forEach(proposals::addAll));
          return proposals.stream()
              .anyMatch(
                  write ->
                      write.node() instanceof PartitionNode node
                          && node.index() == 0
                          && node.seatOf(2) != null);
        });
  }

  @Test
  void aDeathClosesConnectionsAndOnlyTheNextDialIsRefused() {
    Call open = connect();
    kill();
    waitUntil(() -> open.refused != null);
    assertThat(open.refused).isFalse();
    var next = new Call();
    dial(next);
    waitUntil(() -> next.refused != null);
    assertThat(next.refused).isTrue();
    assertThat(next.sender).isNull();
  }

  @Test
  void aPacedPushWaitsWithoutHoldingUpOthersAndFollowsANewPace() {
    Call call = beginSlowCopy();

    nodes.put(new SettingsNode(Map.of("throttle", "unlimited")));
    showLeader();
    endTrials();

    waitUntil(() -> call.of(1).size() == 3);
    assertThat(call.of(1)).extracting(Delivered::producer).containsExactly(1L, 2L, 3L);
  }

  @Test
  void aPacedPushGoesAtFullSpeedOnceCommitsWaitForIt() {
    Call call = beginSlowCopy();

    call.sender.accept(new FromFollower.Reached(List.of(new StreamOffset(1, 6))));

    waitUntil(
        () -> {
          endTrials();
          return call.of(1).size() == 3;
        });
  }

  /** A move adds broker 2 to A. Its first batch goes at once, and takes minutes to pay off. */
  private Call beginSlowCopy() {
    nodes.put(new SettingsNode(Map.of("throttle", "1KB")));
    var move = new Assignment.Move(List.of(1), List.of(1, 2));
    nodes.put(Nodes.partition(0, leader).with(new Assignment(move.to(), move, List.of())));
    showLeader();
    for (int producer = 1; producer <= 3; producer++) {
      Append large = request(A, TestStore.batch(producer, 0, 2, 100_000));
      onLeader((replicator, logs) -> replicator.append(List.of(large)));
    }
    Call call = connect();
    follow(call, 1, A, 0);
    waitUntil(() -> !call.batches.isEmpty());
    letPushesRun(call);
    assertThat(call.of(1)).containsExactly(new Delivered(1, 0, 1));
    return call;
  }

  private void showLeader() {
    var standing = new Standing(nodes.state(1), Set.of());
    onLeader((replicator, logs) -> replicator.onCluster(standing));
  }

  private Call connect() {
    var call = new Call();
    dial(call);
    waitUntil(() -> call.sender != null);
    return call;
  }

  /** Pushes take turns, so one that had more to give has done so by the end of this. */
  private void letPushesRun(Call call) {
    follow(call, 99, B, 0);
    for (int i = 1; i <= 5; i++) {
      int count = i;
      produce(B, count);
      waitUntil(() -> call.of(99).size() == count);
    }
  }

  private static void follow(Call call, long stream, PartitionRef partition, long end) {
    call.sender.accept(
        new FromFollower.Follow(stream, partition, 0, 2, 0, end == 0 ? -1 : 0, end, 0));
  }

  private void produce(PartitionRef partition, long... producers) {
    List<Append> appends = LongStream.of(producers).mapToObj(id -> request(partition, id)).toList();
    onLeader((replicator, logs) -> replicator.append(appends));
  }

  private static Append request(PartitionRef partition, long producer) {
    return request(partition, Changes.batch(producer));
  }

  /** These tests look at what is pushed, whether or not it is committed. */
  private static Append request(PartitionRef partition, RecordBatch batch) {
    return new Append(
        partition,
        batch,
        new Answer() {
          @Override
          public void give(long offset) {}

          @Override
          public void refuse(GyreException cause) {}
        });
  }

  /** A joiner is awaited once it has kept up for a few ticks. */
  private void endTrials() {
    onLeader((replicator, logs) -> IntStream.range(0, 10).forEach(tick -> replicator.onTick()));
  }
}
