package dev.gyre.kafka.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.protocol.Limits;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;

class BacklogsTest {
  private static final PartitionRef PARTITION = new PartitionRef(new UUID(1, 1), 0);
  private static final long EXPIRY = Limits.PRODUCER_EXPIRY.toMillis();

  private final Backlogs backlogs = new Backlogs();
  private long now = 1_700_000_000_000L;
  private final long old = ProducerIds.issue(now - EXPIRY);

  @Test
  void onlyAnIdThatCanHaveBeenForgottenResumes() {
    // Once round the clock that ids carry, in steps that fall anywhere within its periods.
    for (long end = now + Duration.ofDays(230).toMillis(); now < end; now += 40_000_001) {
      assertThat(ProducerIds.issue(now)).isNotNegative();
      assertThat(send(ProducerIds.issue(now - EXPIRY), 7).mayResume()).isTrue();
      assertThat(send(ProducerIds.issue(now - EXPIRY / 2), 7).mayResume()).isFalse();
      assertThat(send(ProducerIds.issue(now + EXPIRY / 3), 7).mayResume()).isFalse();
    }
  }

  @Test
  void aBatchDoesNotOvertakeOneThatIsPendingOrRefused() {
    Backlogs.Place head = send(old, 7);
    Backlogs.Place next = send(old, 8);
    assertThat(next.mayResume()).isFalse();
    assertThat(next.awaitsRetry()).isFalse();

    head.onPassingRefusal();
    assertThat(head.awaitsRetry()).isFalse();
    assertThat(next.awaitsRetry()).isTrue();
    assertThat(send(old, 9).mayResume()).isFalse();
  }

  @Test
  void aRefusedBatchResumesWhenItComesAgain() {
    send(old, 7).onPassingRefusal();
    send(old, 8).onPassingRefusal();

    assertThat(send(old, 7).mayResume()).isTrue();
    assertThat(send(old, 8).mayResume()).isFalse();
  }

  @Test
  void aRefusalThatAnotherLeaderMadeGoodLongAgoIsForgotten() {
    send(old, 7).onPassingRefusal();
    now += EXPIRY;

    Backlogs.Place later = send(old, 500);
    assertThat(later.mayResume()).isTrue();
    assertThat(later.awaitsRetry()).isFalse();
  }

  @Test
  void aSequenceThatWrapsStillFollows() {
    send(old, Integer.MAX_VALUE);

    assertThat(send(old, 1).mayResume()).isFalse();
    assertThat(send(old, Integer.MAX_VALUE - 1).mayResume()).isTrue();
  }

  @Test
  void producersThatShareAConnectionAreKeptApart() {
    send(old, 7).onPassingRefusal();
    Backlogs.Place other = send(old ^ 1, 8);
    other.onStored();

    assertThat(other.mayResume()).isTrue();
    assertThat(send(old, 8).mayResume()).isFalse();
  }

  @Test
  void aBatchThatMayHaveBeenStoredAndForgottenDoesNotResume() {
    assertThat(backlogs.add(PARTITION, batch(old, 7, now - EXPIRY), now).mayResume()).isFalse();
  }

  @Test
  void afterLosingTrackNothingResumesForAWhile() {
    LongStream.rangeClosed(0, Backlogs.MAX_BACKLOGS).forEach(other -> send(old ^ other, 7));
    assertThat(send(old, 8).mayResume()).isFalse();

    now += EXPIRY;
    assertThat(send(old, 8).mayResume()).isTrue();
  }

  private Backlogs.Place send(long producer, int sequence) {
    return backlogs.add(PARTITION, batch(producer, sequence, now), now);
  }

  private static RecordBatch batch(long producer, int sequence, long time) {
    var record = new SimpleRecord(time, new byte[1]);
    return RecordBatch.at(
        MemoryRecords.withIdempotentRecords(Compression.NONE, producer, (short) 0, sequence, record)
            .buffer(),
        0);
  }
}
