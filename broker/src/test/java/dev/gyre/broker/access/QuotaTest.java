package dev.gyre.broker.access;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QuotaTest {
  private static final int RATE = 10_000;

  private record Alarm(long dueNanos, Runnable task) {}

  private final PriorityQueue<Alarm> alarms =
      new PriorityQueue<>(Comparator.comparingLong(Alarm::dueNanos));
  private long now;
  private final Quota quota =
      new Quota(() -> now, (task, delay) -> alarms.add(new Alarm(now + delay, task)));

  /** Takes as much as it is allowed, as soon as it is. */
  private final class Glutton {
    private final Quota.Place place = quota.new Place(this::eat);
    private final int bite;
    long eaten;

    Glutton(int bite) {
      this.bite = bite;
      eat();
    }

    private void eat() {
      while (eaten < Integer.MAX_VALUE && place.mayPass()) {
        place.pay(bite);
        eaten += bite;
      }
    }
  }

  @Test
  void aSecondsWorthPassesAtOnceAndThenTheRate() {
    quota.setRate(RATE);
    var user = new Glutton(100);
    assertThat(user.eaten).isEqualTo(RATE + 100);
    pass(Duration.ofSeconds(60));
    assertThat(user.eaten).isBetween(61L * RATE, 61L * RATE + 100);
  }

  @Test
  void idlenessSavesUpOnlyASecond() {
    quota.setRate(RATE);
    pass(Duration.ofDays(400));
    assertThat(new Glutton(100).eaten).isEqualTo(RATE + 100);
  }

  @Test
  void aBatchOfAnySizePassesAndIsPaidOff() {
    quota.setRate(RATE);
    var user = new Glutton(11 * RATE);
    assertThat(quota.debtNanos()).isEqualTo(SECONDS.toNanos(10));
    pass(Duration.ofMillis(9_990));
    assertThat(user.eaten).isEqualTo(11 * RATE);
    pass(Duration.ofMillis(20));
    assertThat(user.eaten).isEqualTo(22 * RATE);
  }

  @Test
  void thoseWhoWaitShareTheRateEvenly() {
    quota.setRate(RATE);
    var first = new Glutton(1000);
    long headStart = first.eaten;
    List<Glutton> others = Stream.generate(() -> new Glutton(1000)).limit(9).toList();
    pass(Duration.ofSeconds(100));
    assertThat(first.eaten - headStart).isBetween(99_000L, 101_000L);
    assertThat(others).allSatisfy(other -> assertThat(other.eaten).isBetween(99_000L, 101_000L));
  }

  @Test
  void takingTurnsDoesNotSlowAHighRate() {
    quota.setRate(100_000_000);
    List<Glutton> users = Stream.generate(() -> new Glutton(1000)).limit(50).toList();
    pass(Duration.ofSeconds(1));
    assertThat(users.stream().mapToLong(user -> user.eaten).sum())
        .isBetween(194_000_000L, 200_100_000L);
  }

  @Test
  void neitherOneWhoLeavesNorOneWhoIgnoresItsTurnHoldsTheOthersUp() {
    quota.setRate(RATE);
    var told = new ArrayList<String>();
    Quota.Place gone = quota.new Place(() -> told.add("gone"));
    Quota.Place asleep = quota.new Place(() -> told.add("asleep"));
    gone.pay(2 * RATE);
    assertThat(gone.mayPass() || asleep.mayPass()).isFalse();
    var user = new Glutton(RATE);
    gone.leave();
    pass(Duration.ofMillis(1010));
    assertThat(told).containsExactly("asleep");
    assertThat(user.eaten).isEqualTo(RATE);
  }

  @Test
  void aNewRateKeepsTheDebtAndNoLimitEndsIt() {
    quota.setRate(RATE);
    var user = new Glutton(1001 * RATE);
    quota.setRate(2 * RATE);
    assertThat(quota.debtNanos()).isEqualTo(SECONDS.toNanos(500));
    quota.setRate(Quota.NO_LIMIT);
    pass(Duration.ofSeconds(1));
    assertThat(user.eaten).isGreaterThanOrEqualTo(Integer.MAX_VALUE);
    assertThat(alarms).isEmpty();
  }

  @Test
  void aConnectionThatHasNotProducedGetsItsSmallRequestsThrough() {
    quota.setRate(RATE);
    var producer = new Intake(quota);
    var consumer = new Intake(quota);
    producer.pay(3 * RATE);
    assertThat(producer.delay()).isEqualTo(Duration.ofSeconds(2));
    assertThat(producer.admits(true)).isFalse();
    assertThat(consumer.admits(true)).isTrue();
    assertThat(consumer.admits(false)).isFalse();
  }

  private void pass(Duration time) {
    long end = now + time.toNanos();
    while (!alarms.isEmpty() && alarms.peek().dueNanos <= end) {
      Alarm alarm = alarms.remove();
      now = alarm.dueNanos;
      alarm.task.run();
    }
    now = end;
  }
}
