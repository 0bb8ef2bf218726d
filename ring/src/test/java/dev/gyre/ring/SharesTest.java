package dev.gyre.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SharesTest {
  private static final double ERROR = 1e-9;

  /** A broker is written as its rack, or a dash for none, and then its weight. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "shares follow weights,             -1 -1 -2,          1, 25 25 50",
    "one replica per broker,            -1 -1 -2 -16,      2, 25 25 50 100",
    "the excess can fill another,       -1 -1 -4 -16,      3, 50 50 100 100",
    "one replica per rack,              a1 b1 c1 c3,       3, 100 100 25 75",
    "a full rack's excess is shared,    a4 a4 b1 c3,       2, 50 50 25 75",
    "too few racks are filled evenly,   a1 a1 a1 a1 b1,    3, 50 50 50 50 100",
    "a light rack still gets a replica, a9 a9 b9 b9 c1 c1, 4, 75 75 75 75 50 50",
    "one rack limits nothing,           a1 a1 a1 a1,       3, 75 75 75 75"
  })
  void dividesAPartition(String name, String brokers, int replicas, String percentages) {
    List<Member> members = new ArrayList<>();
    for (String broker : brokers.split(" ")) {
      String rack = broker.substring(0, 1).replace("-", "");
      members.add(new Member(members.size(), rack, Double.parseDouble(broker.substring(1))));
    }
    double[] expected =
        Arrays.stream(percentages.split(" "))
            .mapToDouble(p -> Integer.parseInt(p) / 100.0)
            .toArray();
    assertThat(new Shares(Ring.of(0, 1, members)).ofReplicas(replicas).share)
        .containsExactly(expected, within(1e-12));
  }

  @Test
  void aClustersSharesAddUpOverItsReplicaCountsWhichAreCappedAtItsMembers() {
    Ring ring =
        Ring.of(0, 1, List.of(new Member(7, "a", 2), new Member(2, "a", 1), new Member(5, "", 1)));
    assertThat(ring.racks()).isEqualTo(2);
    assertThat(Placement.shares(ring, Map.of(1, 4, 2, 6, 9, 2)))
        .usingRecursiveComparison()
        .withEqualsForType((a, b) -> Math.abs(a - b) < 1e-9, Double.class)
        .isEqualTo(List.of(new Share(2, 5, 3), new Share(5, 9, 3), new Share(7, 8, 6)));
    assertThat(Placement.shares(Cluster.equalBrokers(0), Map.of(3, 1))).isEmpty();
    RingTest.assertRefused(() -> Placement.shares(ring, Map.of(0, 4)), "of 0 replicas");
  }

  /** Only one division passes: no broker could give any to one that has less for its weight. */
  @Test
  void sharesAreAsNearTheWeightsAsBrokersAndRacksAllow() {
    var random = new Random(1);
    for (int trial = 0; trial < 300; trial++) {
      var cluster = Cluster.random(random, 12, 1, false);
      List<Member> members = cluster.ring().members();
      int replicas = 1 + random.nextInt(members.size());
      List<Share> shares = Placement.shares(cluster.ring(), Map.of(replicas, 1));
      Map<String, int[]> room = cluster.roomInRacks(replicas);
      Map<String, Double> inRack = new HashMap<>();
      shares.forEach(s -> inRack.merge(cluster.rackOf(s.broker()), s.replicas(), Double::sum));
      assertThat(shares.stream().mapToDouble(Share::replicas).sum())
          .isCloseTo(replicas, within(ERROR));
      for (Share giver : shares) {
        String from = cluster.rackOf(giver.broker());
        assertThat(giver.replicas()).isBetween(0.0, 1.0);
        assertThat(inRack.get(from))
            .isBetween(room.get(from)[0] - ERROR, room.get(from)[1] + ERROR);
        for (Share taker : shares) {
          String to = cluster.rackOf(taker.broker());
          boolean racksAllow =
              from.equals(to)
                  || (inRack.get(from) > room.get(from)[0] + ERROR
                      && inRack.get(to) < room.get(to)[1] - ERROR);
          if (racksAllow && taker.replicas() < 1 - ERROR) {
            assertThat(perWeight(cluster, giver)).isLessThan(perWeight(cluster, taker) + ERROR);
          }
        }
      }
    }
  }

  private static double perWeight(Cluster cluster, Share share) {
    return share.replicas() / cluster.ring().member(share.broker()).orElseThrow().weight();
  }
}
