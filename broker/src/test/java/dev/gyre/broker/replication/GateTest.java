package dev.gyre.broker.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.simulation.FakeLogs;
import dev.gyre.broker.simulation.FakeZooKeeper;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.ring.Reshape;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seal;
import dev.gyre.zookeeper.Seat;
import dev.gyre.zookeeper.TopicNode;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One broker leads a parent and both of its children. */
class GateTest {
  private static final int PARENT = 0;
  private static final int CHILD = 1;

  private final FakeZooKeeper store = new FakeZooKeeper(UUID.randomUUID());
  private final long session = store.openSession();
  private final FakeLogs logs = new FakeLogs();
  private final BindingNode self =
      BindingNode.first(1, UUID.randomUUID(), UUID.randomUUID(), "host", 1);
  private final Replicator replicator =
      new Replicator(1, self.incarnation(), Duration.ofSeconds(5), logs);
  private final TopicNode topic =
      new TopicNode(UUID.randomUUID(), "orders", 1, 1, Map.of(), false, TopicNode.Stage.IN_USE)
          .grownBy(Reshape.split(PARENT, 1_000));

  @BeforeEach
  void lead() {
    store.put(self);
    store.put(topic);
    for (int index = 0; index < topic.partitions(); index++) {
      store.put(
          PartitionNode.first(topic.id(), index, List.of(1), self, List.of(new Seat(1, 0)), 1));
    }
    look();
    sync();
  }

  @Test
  void aRefusalIsFinalOnlyOnceTheEndIsStoredAndADuplicateIsNeverRefused() {
    append(PARENT, 0);
    append(PARENT, 1);
    sync();
    change(parent().with(Seal.ORDERED));
    assertRefused(append(PARENT, 2), ErrorCode.UNAVAILABLE);
    assertThat(append(PARENT, 1)).isCompletedWithValue(1L);
    assertThat(replicator.term(ref(PARENT)).committed().isComplete()).isFalse();

    storeProposals();

    assertThat(parent().seal()).isEqualTo(new Seal(2));
    assertRefused(append(PARENT, 2), ErrorCode.SEALED);
    assertRefused(append(PARENT, 7), ErrorCode.SEALED);
    assertThat(append(PARENT, 1)).isCompletedWithValue(1L);
    assertThat(replicator.term(ref(PARENT)).committed().isComplete()).isTrue();
    assertThat(replicator.proposals()).isEmpty();
  }

  @Test
  void theEndWaitsForTheLeadersDisk() {
    CompletableFuture<Long> last = append(PARENT, 0);
    change(parent().with(Seal.ORDERED));
    assertThat(replicator.proposals()).isEmpty();

    sync();
    storeProposals();

    assertThat(last).isCompletedWithValue(0L);
    assertThat(parent().seal()).isEqualTo(new Seal(1));
  }

  /** All that the leader has is committed, but the follower may have more from an earlier epoch. */
  @Test
  void theEndWaitsForAFollowerThatHasNotSpokenInThisEpoch() {
    append(PARENT, 0);
    sync();
    List<Seat> seats = List.of(new Seat(1, 0), new Seat(2, 0));

    change(
        parent()
            .with(Assignment.of(List.of(1, 2)))
            .withInSync(seats, 2)
            .ledBy(self, seats)
            .with(Seal.ORDERED));
    sync();

    assertThat(replicator.term(ref(PARENT)).committed().offset()).isEqualTo(1);
    assertThat(replicator.proposals()).isEmpty();
  }

  @Test
  void aChildOpensWhenItsParentsEndIsStored() {
    change(parent().with(Seal.ORDERED));
    assertRefused(append(CHILD, 0), ErrorCode.UNAVAILABLE);

    storeProposals();
    CompletableFuture<Long> first = append(CHILD, 0);
    sync();

    assertThat(first).isCompletedWithValue(0L);
  }

  @Test
  void anEndThatALossHasChangedIsStoredAnewWithAnEpochForClientsToNotice() {
    change(parent().with(new Seal(9)).ledAfterLoss(self, List.of()));
    sync();
    assertRefused(append(PARENT, 0), ErrorCode.UNAVAILABLE);

    storeProposals();

    assertThat(parent().seal()).isEqualTo(new Seal(0));
    assertThat(parent().leaderEpoch()).isGreaterThan(parent().lossEpoch());
    assertRefused(append(PARENT, 0), ErrorCode.SEALED);
  }

  private CompletableFuture<Long> append(int partition, int sequence) {
    var writer = new BatchWriter(ByteBuffer.allocate(128));
    writer.append(0, null, null, new byte[0][]);
    RecordBatch batch = writer.finish(Compression.NONE);
    batch.stampProducer(1, (short) 0, sequence);
    var outcome = new CompletableFuture<Long>();
    replicator.append(List.of(new Append(ref(partition), batch, Answer.into(outcome))));
    return outcome;
  }

  private PartitionRef ref(int partition) {
    return new PartitionRef(topic.id(), partition);
  }

  private PartitionNode parent() {
    return store.state(session).partitionsOf(topic).get(PARENT).node();
  }

  private void change(PartitionNode node) {
    store.put(node);
    look();
  }

  private void storeProposals() {
    replicator.proposals().forEach(writes -> store.commit(session, writes));
    look();
  }

  private void look() {
    replicator.onCluster(new Standing(store.state(session), Set.of()));
  }

  private void sync() {
    logs.force(logs.written(), Runnable::run);
  }

  private static void assertRefused(CompletableFuture<Long> outcome, ErrorCode code) {
    assertThatThrownBy(() -> outcome.getNow(-1L)).cause().hasFieldOrPropertyWithValue("code", code);
  }
}
