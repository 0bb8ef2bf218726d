package dev.gyre.producer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.TopicPartition;
import dev.gyre.producer.SendWindow.Slot;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.batch.RecordBatch;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SendWindowTest {
  private static final GyreException LOST = new GyreException(ErrorCode.UNAVAILABLE, "Lost.");
  private static final GyreException MOVED = new GyreException(ErrorCode.NOT_LEADER, "Moved.");
  private static final GyreException GAP = new GyreException(ErrorCode.OUT_OF_SEQUENCE, "Gap.");
  private static final GyreException SEALED = new GyreException(ErrorCode.SEALED, "Sealed.");
  private static final GyreException TOO_LARGE =
      new GyreException(ErrorCode.RECORD_TOO_LARGE, "Large.");

  private final List<Batch> settled = new ArrayList<>();
  private final AtomicLong ids = new AtomicLong();
  private final SendWindow window =
      new SendWindow(Compression.NONE, ids::incrementAndGet, settled::add);
  private long nowNanos;

  @Test
  void numbersBatchesAndStopsAtTheWindow() {
    assertThat(Stream.generate(this::send).limit(5).map(SendWindowTest::stamp))
        .containsExactly("1/0/0", "1/0/2", "1/0/4", "1/0/6", "1/0/8");
    assertThat(send()).isNull();
  }

  @Test
  void afterARefusalItWaitsForAllAnswersAndSendsTheSameAgain() {
    Slot first = send();
    Slot second = send();
    window.onRefused(first, MOVED);
    assertThat(window.awaitsRestart()).isFalse();
    assertThat(send()).isNull();
    window.onRefused(second, GAP);
    assertThat(window.awaitsRestart()).isTrue();

    window.restart();
    assertThat(List.of(send(), send())).containsExactly(first, second);
    assertThat(stamp(second)).isEqualTo("1/0/2");
  }

  @Test
  void batchesSettleInOrderWhateverTheOrderOfAnswers() {
    Slot first = send();
    Slot second = send();
    window.onStored(second, 2);
    assertThat(settled).isEmpty();
    window.onStored(first, 0);
    assertThat(settled).containsExactly(first.batch, second.batch);
  }

  @Test
  void thoseBehindAFailedBatchGoOnInANewEpoch() {
    Slot first = send();
    Slot second = send();
    window.onRefused(first, TOO_LARGE);
    window.onRefused(second, GAP);
    assertThat(first.batch.failure()).hasMessage("Cannot write to t/0. Large. Nothing was stored.");

    window.restart();
    assertThat(send()).isSameAs(second);
    assertThat(stamp(second)).isEqualTo("1/1/0");
    assertThat(stamp(send())).isEqualTo("1/1/2");
  }

  @Test
  void aBatchThatMayBeStoredNeverGetsANewNumber() {
    Slot slot = send();
    window.onLost(slot, LOST);
    window.restart();
    window.onRefused(send(), GAP);
    assertThat(settled).containsExactly(slot.batch);
    assertThat(slot.batch.failure()).hasMessageContaining("may have been stored");
  }

  @Test
  void anIdleProducerStartsAfreshBeforeTheBrokerCanForgetIt() {
    window.onStored(send(), 0);
    nowNanos += Limits.MAX_PRODUCER_IDLE.toNanos() + 1;
    assertThat(stamp(send())).isEqualTo("1/1/0");
    assertThat(Limits.PRODUCER_EXPIRY)
        .isGreaterThan(Limits.MAX_PRODUCER_IDLE.plus(Limits.MAX_DELIVERY_TIMEOUT));
  }

  @Test
  void whenEpochsRunOutItTakesANewId() {
    for (int i = 0; i <= Short.MAX_VALUE; i++) {
      window.onRefused(send(), TOO_LARGE);
      window.restart();
    }
    assertThat(stamp(send())).isEqualTo("2/0/0");
  }

  @Test
  void batchesThatMeetTheSealAreKeptForTheHeirsAndNotSentAgain() {
    Slot first = send();
    Slot second = send();
    window.onRefused(first, SEALED);
    assertThat(window.isInDoubt()).isTrue();
    window.onLost(second, LOST);
    window.restart();

    assertThat(send()).isNull();
    assertThat(window.isInDoubt()).isFalse();
    assertThat(window.takeUnstored()).containsExactly(first.batch, second.batch);
    assertThat(settled).isEmpty();
  }

  @Test
  void aLostBatchIsInDoubtUntilItHasAnOffsetOrMeetsTheSeal() {
    Slot first = send();
    Slot second = send();
    window.onLost(first, LOST);
    window.onLost(second, LOST);
    window.restart();
    List.of(send(), send()).forEach(slot -> window.onRefused(slot, MOVED));
    assertThat(window.isInDoubt()).isTrue();

    window.restart();
    window.onStored(send(), 0);
    assertThat(window.isInDoubt()).isTrue();
    window.onRefused(send(), SEALED);
    assertThat(window.isInDoubt()).isFalse();
    assertThat(window.takeUnstored()).containsExactly(second.batch);
    assertThat(settled).containsExactly(first.batch);
  }

  @Test
  void theSealSaysNothingOfAnEarlierBatch() {
    Slot first = send();
    Slot second = send();
    window.onLost(first, LOST);
    window.onRefused(second, SEALED);
    assertThat(window.isInDoubt()).isTrue();
    window.restart();
    assertThat(send()).isSameAs(first);
  }

  @Test
  void aBatchThatExpiresAfterMeetingTheSealIsKnownNotToBeStored() {
    Slot slot = send();
    window.onLost(slot, LOST);
    window.restart();
    window.onRefused(send(), SEALED);
    window.failOldest(LOST);
    assertThat(slot.batch.failure()).hasMessageContaining("Nothing was stored");
  }

  private Slot send() {
    return window.next(SendWindowTest::twoRecords, nowNanos);
  }

  private static Batch twoRecords() {
    var batch = new Batch(new TopicPartition("t", 0), Unpooled.buffer(128));
    batch.append(0, null, null, new byte[0][], new Promise());
    batch.append(0, null, null, new byte[0][], new Promise());
    return batch;
  }

  private static String stamp(Slot slot) {
    RecordBatch batch = slot.batch.finish(Compression.NONE);
    batch.verifyChecksum();
    return batch.producerId() + "/" + batch.producerEpoch() + "/" + batch.baseSequence();
  }
}
