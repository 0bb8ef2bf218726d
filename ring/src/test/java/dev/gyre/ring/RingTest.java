package dev.gyre.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RingTest {
  private static final Ring RING =
      Ring.of(
          5,
          Ring.DEFAULT_VNODES,
          List.of(
              new Member(40, "", 1),
              new Member(1, "a", 1),
              new Member(2, "b", 1),
              new Member(3, "c", 2),
              new Member(7, "", 0.5)));

  /** The values come from the reference implementation of XXH3. */
  @Test
  void hashesAndOrdersNeverChange() {
    assertThat(Circle.hash(new PartitionId("orders", 0))).isEqualTo(-3852009317222586336L);
    assertThat(RING.clockwise(new PartitionId("orders", 0))).containsExactly(7, 1, 3, 40, 2);
    assertThat(RING.clockwise(new PartitionId("orders", 1))).containsExactly(3, 2, 7, 1, 40);
    assertThat(RING.clockwise(new PartitionId("orders", 2))).containsExactly(3, 7, 2, 40, 1);
    assertThat(RING.clockwise(new PartitionId("bestellungen-größe", 99_999)))
        .containsExactly(1, 3, 40, 2, 7);
  }

  @Test
  void theOthersKeepTheirOrderWhenABrokerLeaves() {
    Ring smaller = RING.without(2);
    for (PartitionId partition : Cluster.topic("t", 5_000, 1).keySet()) {
      List<Integer> expected = new ArrayList<>(RING.clockwise(partition));
      expected.removeIf(id -> id == 2);
      assertThat(smaller.clockwise(partition)).isEqualTo(expected);
    }
  }

  @Test
  void firstChoicesFollowTheWeights() {
    long heavy =
        Cluster.topic("t", 11_000, 1).keySet().stream()
            .filter(partition -> RING.clockwise(partition).get(0) == 3)
            .count();
    assertThat(heavy).isCloseTo(4_000, withinPercentage(10));
  }

  @Test
  void vnodesFollowTheWeightsAndEveryMemberHasOne() {
    assertThat(IntStream.of(1, 3, 7, 99).map(RING::vnodes)).containsExactly(256, 512, 128, 0);
    assertThat(Ring.of(0, 1, List.of(new Member(1, "", 0.01))).vnodes(1)).isEqualTo(1);
  }

  @Test
  void eachChangeMakesTheNextVersion() {
    var heavier = new Member(7, "d", 3);
    Ring changed = RING.with(heavier).with(new Member(5, "", 1)).without(1);
    assertThat(changed.version()).isEqualTo(8);
    assertThat(changed.members()).extracting(Member::id).containsExactly(2, 3, 5, 7, 40);
    assertThat(changed.member(7)).contains(heavier);
    assertThat(changed.member(1)).isEmpty();
    assertThat(RING).isEqualTo(Ring.of(5, 256, RING.members())).isNotEqualTo(changed);
  }

  @Test
  void anEmptyRingPrefersNobody() {
    assertThat(Ring.of(0, 256, List.of()).clockwise(new PartitionId("t", 0))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, -1, 0.009, 100.1, Double.NaN, Double.POSITIVE_INFINITY})
  void refusesAWeightOutsideTheLimits(double weight) {
    assertRefused(() -> new Member(1, "", weight), "weight " + weight + ". Use 0.01 to 100");
  }

  @Test
  void refusesBadRings() {
    var one = new Member(1, "", 100);
    assertRefused(() -> new Member(-1, "", 1), "id -1");
    assertRefused(() -> new Member(1, "r".repeat(256), 1), "at most 255");
    assertRefused(() -> new PartitionId("t", -1), "t/-1");
    assertRefused(() -> Ring.of(-1, 1, List.of()), "version -1");
    assertRefused(() -> Ring.of(0, 0, List.of()), "0 vnodes");
    assertRefused(() -> Ring.of(0, 1, List.of(one, one)), "Broker 1 is listed twice");
    assertRefused(() -> Ring.of(0, Integer.MAX_VALUE, List.of(one)), "214748364700 vnodes");
    assertRefused(() -> Cluster.equalBrokers(1_001), "at most 1000");
    assertRefused(() -> RING.without(9), "[1, 2, 3, 7, 40]");
  }

  static void assertRefused(Runnable call, String message) {
    assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(message);
  }

  @Test
  void aWalkStartsAtThePartitionAndMeetsTheBrokersInTheirOrderOfPreference() {
    Ring ring =
        Ring.of(0, 8, List.of(new Member(1, "", 1), new Member(5, "", 2), new Member(9, "", 1)));
    List<Vnode> all = ring.sample(100);
    assertThat(all).hasSize(32).extracting(Vnode::position).isSorted();
    assertThat(ring.sample(2)).containsExactly(all.get(0), all.get(16));

    for (int index = 0; index < 200; index++) {
      var partition = new PartitionId("orders", index);
      double position = Ring.position(partition);
      List<Vnode> walk = ring.walk(partition, 100);

      assertThat(walk.get(0))
          .isEqualTo(
              all.stream().filter(v -> v.position() >= position).findFirst().orElse(all.get(0)));
      assertThat(walk.stream().map(Vnode::broker).distinct())
          .containsExactlyElementsOf(ring.clockwise(partition));
      assertThat(ring.walk(partition, 2)).isEqualTo(walk.subList(0, 2));
    }
  }
}
