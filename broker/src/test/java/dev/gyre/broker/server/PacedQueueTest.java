package dev.gyre.broker.server;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PacedQueueTest {
  /** The clock's origin is arbitrary, and this one wraps around after a second. */
  private long now = Long.MAX_VALUE - SECONDS.toNanos(1);

  private final PacedQueue<Integer> queue = new PacedQueue<>(Integer::compare, now);

  @Test
  void theOldestStreamsGoFirstAndARemovedOneNotAtAll() {
    queue.setRate(1_000, now);
    List.of(4, 2, 1, 3).forEach(queue::add);
    assertThat(queue.remove(2)).isTrue();

    assertThat(queue.take(2, now)).containsExactly(1, 3);
    assertThat(queue.remove(1)).isFalse();
    queue.add(1);
    assertThat(queue.take(9, now)).containsExactly(1, 4);
    assertThat(queue.isEmpty()).isTrue();
  }

  @Test
  void aBatchBeyondTheAllowanceIsPaidForBeforeTheNextRound() {
    queue.setRate(1_000, now);
    queue.spend(5_000);
    queue.add(1);

    assertThat(queue.delayNanos(now)).isEqualTo(SECONDS.toNanos(5));
    assertThat(queue.take(1, now + SECONDS.toNanos(4))).isEmpty();
    assertThat(queue.take(1, now + SECONDS.toNanos(5))).containsExactly(1);
  }

  @ParameterizedTest
  @CsvSource({"1024, 0", "1000000, 0", "50000000, 0", "50000000, 15"})
  void theRateIsKeptAlsoByATimerThatIsLate(long rate, int lateMillis) {
    queue.setRate(rate, now);

    assertThat(sendFor(SECONDS.toNanos(100), MILLISECONDS.toNanos(lateMillis)))
        .isBetween(99 * rate, 100 * rate + queue.roundBytes());
  }

  @Test
  void anIdleHourEarnsOnlyAShortBurst() {
    queue.setRate(50_000_000, now);
    now += HOURS.toNanos(1);

    assertThat(sendFor(1, 0)).isBetween(1_000_000L, 1_000_000L + queue.roundBytes());
  }

  @Test
  void aRoundThatComesLateIsLarger() {
    queue.setRate(40_000_000, now);
    assertThat(queue.roundBytes()).isEqualTo(100_000);
    queue.add(1);

    queue.take(1, now + MILLISECONDS.toNanos(10));

    assertThat(queue.roundBytes()).isEqualTo(400_000);
  }

  @Test
  void aHigherRatePaysOffTheDebtSooner() {
    queue.setRate(1_000, now);
    queue.spend(11_000);
    now += SECONDS.toNanos(1);

    queue.setRate(10_000, now);

    assertThat(queue.delayNanos(now)).isEqualTo(SECONDS.toNanos(1));
  }

  @Test
  void whatWasSavedWithoutALimitIsGoneWhenThereIsOne() {
    queue.setRate(Long.MAX_VALUE, now);
    now += SECONDS.toNanos(1);
    queue.spend(Integer.MAX_VALUE);
    assertThat(queue.delayNanos(now)).isZero();
    assertThat(queue.roundBytes()).isPositive();

    queue.setRate(1_000, now);

    assertThat(sendFor(1, 0)).isEqualTo(queue.roundBytes());
  }

  /** Sends whole rounds of a stream without end, and returns the bytes. */
  private long sendFor(long nanos, long lateNanos) {
    long sent = 0;
    for (long start = now; now - start < nanos; ) {
      queue.add(1);
      if (queue.take(1, now).isEmpty()) {
        now += queue.delayNanos(now) + lateNanos;
      } else {
        int bytes = queue.roundBytes();
        queue.spend(bytes);
        sent += bytes;
      }
    }
    return sent;
  }
}
