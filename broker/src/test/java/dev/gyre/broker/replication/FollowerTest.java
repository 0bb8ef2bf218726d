package dev.gyre.broker.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.ProducerQuota;
import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.broker.log.Witness;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Stored;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FollowerTest {
  private final LogState state = new LogState(new ProducerQuota(10));

  private boolean contradicted;

  @Test
  void itTruncatesToWhereASharedEpochEndsInTheShorterLog() {
    write(0, 3, 3);
    write(2, 6);

    assertThat(follower(-1).onDiverged(new FromLeader.Diverged(1, 0, 3))).isTrue();
    assertThat(state.endOffset()).isEqualTo(3);
  }

  @Test
  void theEndOfAnEpochThatItLacksCutsNoneOfItsBatchesInHalf() {
    write(0, 6);
    write(2, 6);

    follower(-1).onDiverged(new FromLeader.Diverged(1, 1, 1));
    assertThat(state.endOffset()).isEqualTo(6);
  }

  @Test
  void itGivesUpWhatItKnowsToBeCommittedOnlyAfterAnAcceptedLoss() {
    write(0, 3, 3);
    state.noteCommit(6);

    assertThat(follower(0).onDiverged(new FromLeader.Diverged(1, 0, 3))).isFalse();
    assertThat(contradicted).isTrue();
    assertThat(state.endOffset()).isEqualTo(6);
    assertThat(follower(1).onDiverged(new FromLeader.Diverged(1, 0, 3))).isTrue();
    assertThat(state.endOffset()).isEqualTo(3);
  }

  @Test
  void aRefillForgetsTheProducersThatTheLeaderHasForgotten() {
    Follower follower = follower(-1);
    follower.onAccepted(new FromLeader.Accepted(1, 6, 3, 0));

    follower.onBatches(List.of(batch(1, 0, 0, 3), batch(2, 3, 0, 3)));

    assertThat(state.findDuplicate(batch(1, 0, 0, 3), false)).isEmpty();
    assertThat(state.findDuplicate(batch(2, 3, 0, 3), false)).hasValue(3);
  }

  @Test
  void itHasMatchedAnEpochOnceItReachesItsStartThoughAllItsBatchesAreOlder() {
    Follower follower = follower(-1);
    follower.onAccepted(new FromLeader.Accepted(1, 6, 0, 0));

    follower.onBatches(List.of(batch(1, 0, 0, 3)));
    assertThat(state.witness().matchedEpoch()).isEqualTo(-1);
    follower.onBatches(List.of(batch(2, 3, 0, 3)));
    assertThat(state.witness().matchedEpoch()).isEqualTo(3);
  }

  private void write(int epoch, int... sizes) {
    for (int size : sizes) {
      state.add(batch(RecordBatch.NO_PRODUCER, state.endOffset(), epoch, size), true, 0);
    }
  }

  private static RecordBatch batch(long producer, long offset, int epoch, int size) {
    var writer = new BatchWriter(ByteBuffer.allocate(1024));
    IntStream.range(0, size).forEach(i -> writer.append(0, null, null, new byte[0][]));
    RecordBatch batch = writer.finish(Compression.NONE);
    batch.stampProducer(producer, (short) 0, 0);
    batch.stampOffset(offset, epoch);
    return batch;
  }

  /** A follower in epoch 3. */
  private Follower follower(int lossEpoch) {
    var topic = new UUID(1, 1);
    var node =
        new PartitionNode(
            topic,
            0,
            9,
            Assignment.of(List.of(1, 2)),
            1,
            topic,
            3,
            List.of(),
            1,
            lossEpoch,
            null,
            null);
    ReplicaLog log =
        new ReplicaLog() {
          @Override
          public long sizeInBytes() {
            return 0;
          }

          @Override
          public LogState state() {
            return state;
          }

          @Override
          public void append(RecordBatch batch, int segmentBytes, boolean rememberProducer) {
            state.add(batch, rememberProducer, 0);
          }

          @Override
          public void truncate(long offset) {
            state.truncate(offset);
          }

          @Override
          public long firstOffset() {
            return 0;
          }

          @Override
          public void trim(long offset) {
            throw new UnsupportedOperationException();
          }

          @Override
          public void refill(byte[] origin) {
            throw new UnsupportedOperationException();
          }

          @Override
          public void witness(Witness latest) {
            state.setWitness(latest);
          }
        };
    return new Follower(
        2,
        new Role(
            new PartitionRef(topic, 0),
            log,
            new Stored<>(node, 0),
            TopicSettings.of(Map.of()),
            null),
        () -> contradicted = true);
  }
}
