package dev.gyre.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.cli.bench.MemoryDriver.Stored;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class WorkloadsTest {
  private static final Load ONE_PASS = new Load(100, 50, 0, 0);
  private static final Load PACED = new Load(100, 10, Load.NO_TIME_LIMIT, 1000);

  private final MemoryDriver driver = new MemoryDriver();

  @Test
  void producingCountsKeysAndValuesButNotTheLeadIn() {
    try (var round = new ProduceRound(driver, "t", new Load(100, 5000, Load.NO_TIME_LIMIT, 0))) {
      Result result = round.run();
      round.verify();
      assertThat(result.records()).isEqualTo(5000);
      assertThat(result.bytes()).isEqualTo(5000 * 108);
      assertThat(driver.log).hasSize(Records.KEYS + 5000);
    }
  }

  @Test
  void producingStopsWhenItsTimeIsUp() {
    try (var round = new ProduceRound(driver, "t", new Load(1, 1_000_000, 0, 0))) {
      assertThat(round.run().records()).isEqualTo(Records.KEYS);
    }
  }

  @Test
  void aFailedSendFailsTheRun() {
    var round = new ProduceRound(driver, "t", ONE_PASS);
    driver.outcome = new IllegalStateException("disk full");
    assertThatThrownBy(round::run).hasMessageContaining("disk full");
  }

  @Test
  void aRecordStoredTwiceAtTheEndFailsTheRun() {
    var round = new ProduceRound(driver, "t", ONE_PASS);
    round.run();
    driver.log.add(last(1));
    assertThatThrownBy(round::verify)
        .hasMessageContaining("50 records were sent, and t grew by 51");
  }

  @Test
  void theOrderOfRecordsDoesNotMatter() {
    Written written = Written.fill(driver, "t", ONE_PASS);
    Collections.swap(driver.log, driver.log.size() - 1, driver.log.size() - 2);
    assertThat(new ConsumeRound(driver, written, ONE_PASS).run().records()).isEqualTo(50);
  }

  @Test
  void anyFlippedBitFailsTheRun() {
    Written written = Written.fill(driver, "t", ONE_PASS);
    for (byte[] bytes : List.of(last(1).key(), last(1).value())) {
      for (int bit = 0; bit < bytes.length * 8; bit++) {
        bytes[bit / 8] ^= (byte) (1 << bit % 8);
        assertThatThrownBy(new ConsumeRound(driver, written, ONE_PASS)::run)
            .hasMessageContaining("checksum");
        bytes[bit / 8] ^= (byte) (1 << bit % 8);
      }
    }
  }

  @Test
  void valuesUnderEachOthersKeysFailTheRun() {
    Written written = Written.fill(driver, "t", ONE_PASS);
    Stored a = last(1);
    Stored b = last(2);
    driver.log.set(driver.log.size() - 1, new Stored(a.key(), b.value()));
    driver.log.set(driver.log.size() - 2, new Stored(b.key(), a.value()));
    assertThatThrownBy(new ConsumeRound(driver, written, ONE_PASS)::run)
        .hasMessageContaining("checksum");
  }

  @Test
  void aMissingRecordFailsTheRun() {
    Written written = Written.fill(driver, "t", ONE_PASS);
    driver.log.remove(driver.log.size() - 1);
    assertThatThrownBy(
            () -> written.readBack(driver.receiver("t", written.from), Duration.ofMillis(10)))
        .hasMessageContaining("49 of 50 records");
  }

  @Test
  void aBlockedSendCountsAgainstTheRecordsThatItHoldsUp() {
    var load = new Load(100, 100, Duration.ofMillis(100).toNanos(), 1000);
    try (var round = new LatencyRound(driver, "t", load)) {
      int first = driver.log.size();
      driver.beforeSend =
          offset ->
              new CompletableFuture<>()
                  .completeOnTimeout(true, offset == first ? 200 : 0, TimeUnit.MILLISECONDS)
                  .join();
      Result result = round.run();
      round.verify();
      assertThat(result.records()).isEqualTo(100);
      assertThat(result.latency().p50()).isGreaterThan(100);
    }
  }

  @Test
  void aFailedSendEndsALatencyRun() {
    var round = new LatencyRound(driver, "t", new Load(100, 10, Load.NO_TIME_LIMIT, 1000));
    driver.outcome = new IllegalStateException("disk full");
    assertThatThrownBy(round::run).hasMessageContaining("disk full");
  }

  @Test
  void aStallRoundOutlastsOneLateAcknowledgementAndReportsIt() {
    try (var round = new StallRound(driver, "t", PACED)) {
      round.begin();
      var first = new AtomicBoolean(true);
      Executor late = CompletableFuture.delayedExecutor(1200, TimeUnit.MILLISECONDS);
      driver.completions =
          done -> (first.getAndSet(false) ? late : (Executor) Runnable::run).execute(done);
      Result result = round.run();
      round.verify();
      assertThat(result.latency().max()).isGreaterThanOrEqualTo(1200);
      assertThat(result.records()).isGreaterThan(1200).isEqualTo(driver.log.size() - 10);
    }
  }

  @Test
  void aLapHasTheStallsThatBeganInItAndNoRecordCountsTwice() {
    try (var round = new StallRound(driver, "t", PACED)) {
      round.begin();
      Result before = round.lap();
      var first = new AtomicBoolean(true);
      Executor late = CompletableFuture.delayedExecutor(400, TimeUnit.MILLISECONDS);
      driver.completions =
          done -> (first.getAndSet(false) ? late : (Executor) Runnable::run).execute(done);
      Result during = round.lap();
      Result after = round.run();
      assertThat(during.latency().max()).isGreaterThanOrEqualTo(400);
      assertThat(before.records() + during.records() + after.records())
          .isEqualTo(driver.log.size() - 10);
    }
  }

  @Test
  void aRecordLostInAFaultFailsTheRun() {
    try (var round = new StallRound(driver, "t", PACED)) {
      round.begin();
      driver.log.remove(0);
      round.run();
      assertThatThrownBy(round::verify).hasMessageContaining("records were sent, and t grew by");
    }
  }

  @Test
  void aFailedSendEndsAStallRound() {
    try (var round = new StallRound(driver, "t", PACED)) {
      round.begin();
      driver.outcome = new IllegalStateException("no leader");
      assertThatThrownBy(round::run).hasMessageContaining("no leader");
    }
  }

  private Stored last(int back) {
    return driver.log.get(driver.log.size() - back);
  }
}
