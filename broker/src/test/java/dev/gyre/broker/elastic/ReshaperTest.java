package dev.gyre.broker.elastic;

import static dev.gyre.protocol.message.PartitionTraffic.NO_CUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.settings.Scaling;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.PartitionTraffic;
import dev.gyre.protocol.message.PartitionTraffic.HeavyKey;
import dev.gyre.ring.KeyRange;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReshaperTest {
  private static final int SUSTAINED = 20;
  private static final int COOL_DOWN = 60;
  private static final long HALF = KeyRange.POINTS / 2;
  private static final Reshape MERGE = new Reshape(List.of(1, 2), HALF);

  private final Map<Integer, PartitionTraffic> measured = new HashMap<>();
  private Reshaper reshaper = new Reshaper();
  private Scaling scaling = between(1, 16);
  private Lineage lineage = Lineage.of(1);
  private long second;

  @Test
  void splitsAtTheMedianOnceTheLoadHasLastedWithoutABreak() {
    waitOutCoolDown();
    measure(0, 1001, 77);
    assertThat(pass(SUSTAINED)).isEmpty();
    measure(0, 1000, 77);
    assertThat(pass(1)).isEmpty();
    measure(0, 1001, 77);
    assertThat(pass(SUSTAINED)).isEmpty();
    assertThat(pass(1)).containsExactly(Reshape.split(0, 77));
  }

  @Test
  void anOrderThatCameToNothingIsRepeatedOnlyAfterAnotherStreak() {
    measure(0, 5000, 77);
    assertThat(pass(COOL_DOWN + 1)).hasSize(1);
    assertThat(pass(SUSTAINED)).isEmpty();
    assertThat(pass(1)).hasSize(1);
  }

  @Test
  void aNewControllerWaitsOutTheCoolDown() {
    measure(0, 5000, 77);
    assertThat(pass(COOL_DOWN)).isEmpty();
    reshaper = new Reshaper();
    assertThat(pass(COOL_DOWN)).isEmpty();
    assertThat(pass(1)).hasSize(1);
  }

  @Test
  void theCoolDownOfAChildBeginsWhenItsParentIsSealed() {
    waitOutCoolDown();
    lineage = Lineage.of(1, List.of(Reshape.split(0, HALF)), Map.of());
    measure(0, 5000, 77);
    measure(1, 0, NO_CUT);
    measure(2, 0, NO_CUT);
    assertThat(pass(10 * COOL_DOWN)).isEmpty();
    lineage = Lineage.of(1, lineage.reshapes(), Map.of(0, 9L));
    assertThat(pass(COOL_DOWN)).isEmpty();
    assertThat(pass(1)).containsExactly(MERGE);
  }

  @Test
  void aSingleKeyIsNotSplitButRecordsWithoutKeysAre() {
    measured.put(0, traffic(0, 5000, 15_000, NO_CUT, 1.0));
    assertThat(pass(10 * COOL_DOWN)).isEmpty();
    measured.put(0, traffic(0, 5000, 15_000, NO_CUT, 0.3));
    assertThat(pass(SUSTAINED + 1)).containsExactly(Reshape.split(0, HALF));
    measure(0, 5000, NO_CUT);
    assertThat(pass(SUSTAINED + 1)).containsExactly(Reshape.split(0, HALF));
  }

  @Test
  void aRangeOfOnePointIsNeverCut() {
    carryOut(Reshape.split(0, 1));
    measure(1, 5000, NO_CUT);
    assertThat(pass(10 * COOL_DOWN)).isEmpty();
  }

  @Test
  void theLastPlacesGoToTheHottestThatCanBeCut() {
    lineage = Lineage.of(4);
    scaling = between(1, 6);
    measure(0, 2000, 5);
    measure(1, 4000, 6);
    measured.put(2, traffic(2, 9000, 15_000, NO_CUT, 1.0));
    measure(3, 3000, 7);
    List<Reshape> orders = pass(COOL_DOWN + 1);
    assertThat(orders).containsExactly(Reshape.split(1, 6), Reshape.split(3, 7));
    orders.forEach(this::carryOut);
    assertThat(pass(10 * COOL_DOWN)).isEmpty();
  }

  @Test
  void neighboursMergeOnlyIfTheyAreColdTogether() {
    carryOut(Reshape.split(0, HALF));
    measure(1, 250, NO_CUT);
    measure(2, 250, NO_CUT);
    waitOutCoolDown();
    measure(2, 249, NO_CUT);
    assertThat(pass(SUSTAINED)).isEmpty();
    assertThat(pass(1)).containsExactly(MERGE);
  }

  @Test
  void aMissingOrShortMeasurementIsNotCold() {
    carryOut(Reshape.split(0, HALF));
    measure(1, 0, NO_CUT);
    waitOutCoolDown();
    measured.put(2, traffic(2, 0, 9_999, NO_CUT));
    assertThat(pass(10 * SUSTAINED)).isEmpty();
    measure(2, 0, NO_CUT);
    assertThat(pass(SUSTAINED)).isEmpty();
    assertThat(pass(1)).containsExactly(MERGE);
  }

  @Test
  void aTimeWithoutLooksOrAChangeOfSettingsBreaksAStreak() {
    waitOutCoolDown();
    measure(0, 5000, 77);
    assertThat(pass(SUSTAINED)).isEmpty();
    second += 11;
    assertThat(pass(SUSTAINED)).isEmpty();
    scaling = between(1, 17);
    assertThat(pass(SUSTAINED)).isEmpty();
    assertThat(pass(1)).hasSize(1);
  }

  @Test
  void theColdestPairMergesFirstAndTheMinimumHolds() {
    carryOut(Reshape.split(0, HALF));
    carryOut(Reshape.split(1, 100));
    carryOut(Reshape.split(2, HALF + 100));
    scaling = between(3, 16);
    Map.of(3, 50, 4, 40, 5, 2, 6, 1).forEach((leaf, rate) -> measure(leaf, rate, NO_CUT));
    assertThat(pass(COOL_DOWN + 1)).containsExactly(lineage.mergeOf(5, 6));
  }

  @ParameterizedTest
  @ValueSource(longs = {1_001, 2_001, 3_999, 8_000, 15_000, 1_000_000})
  void steadyLoadComesToRestAndSilenceLeadsBackToTheOriginalPartitions(long rate) {
    lineage = Lineage.of(2);
    assertThat(runEvenly(rate)).isNotEmpty().allMatch(order -> order.childCount() == 2);
    assertThat(lineage.leaves()).hasSizeBetween(4, 16);
    assertThat(runEvenly(rate)).isEmpty();
    assertThat(runEvenly(rate * 6 / 10)).isEmpty();
    assertThat(runEvenly(0)).allMatch(order -> order.childCount() == 1);
    assertThat(lineage.leaves()).hasSize(2);
  }

  /** Each original partition takes the rate, spread evenly over its keys. */
  private List<Reshape> runEvenly(long rate) {
    var orders = new ArrayList<Reshape>();
    for (int i = 0; i < 10 * COOL_DOWN; i++) {
      for (int leaf : lineage.leaves()) {
        KeyRange range = lineage.range(leaf);
        measure(leaf, rate * (range.to() - range.from()) / KeyRange.POINTS, range.middle());
      }
      for (Reshape order : pass(1)) {
        carryOut(order);
        orders.add(order);
      }
    }
    return orders;
  }

  private void waitOutCoolDown() {
    assertThat(pass(COOL_DOWN + 1)).isEmpty();
  }

  /** Looks once a second. */
  private List<Reshape> pass(int seconds) {
    var orders = new ArrayList<Reshape>();
    for (int i = 0; i < seconds; i++) {
      long nanos = Duration.ofSeconds(second++).toNanos();
      Reshaper.Due due = reshaper.observe(new Reshaper.Look(lineage, scaling, measured, nanos));
      orders.addAll(reshaper.decide(due, measured));
    }
    return orders;
  }

  private void carryOut(Reshape order) {
    var reshapes = new ArrayList<>(lineage.reshapes());
    reshapes.add(order);
    var ends = new HashMap<>(lineage.ends());
    order.parents().forEach(parent -> ends.put(parent, 0L));
    lineage = Lineage.of(lineage.roots(), reshapes, ends);
  }

  private void measure(int partition, long rate, long median) {
    measured.put(partition, traffic(partition, rate, 15_000, median));
  }

  private static PartitionTraffic traffic(
      int partition, long rate, long millis, long median, Double... shares) {
    return new PartitionTraffic(
        new PartitionRef(new UUID(1, 1), partition),
        0,
        rate,
        millis,
        0,
        median,
        List.of(shares).stream()
            .map(share -> new HeavyKey(ByteBuffer.allocate(1), 1, share))
            .toList());
  }

  private static Scaling between(int min, int max) {
    return new Scaling(
        min, max, 1000, 500, Duration.ofSeconds(SUSTAINED), Duration.ofSeconds(COOL_DOWN));
  }
}
