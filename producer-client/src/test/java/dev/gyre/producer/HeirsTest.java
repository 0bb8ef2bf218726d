package dev.gyre.producer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.ring.KeyPartitioner;
import dev.gyre.ring.KeyRange;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HeirsTest {
  private final Random random = new Random(1);

  @Test
  void aKeyGoesToItsFirstDescendantThatIsNotRetired() {
    Lineage lineage = randomLineage(60);
    for (int round = 0; round < 200; round++) {
      var retired = new BitSet();
      for (int partition = 0; partition < lineage.size(); partition++) {
        retired.set(partition, !lineage.isLeaf(partition) && random.nextInt(10) > 0);
      }
      int ancestor = random.nextInt(10);
      var heirs = new Heirs(ancestor, lineage, retired::get);

      for (int i = 0; i < 50; i++) {
        byte[] key = ("key-" + random.nextInt()).getBytes(UTF_8);
        int expected = ancestor;
        while (retired.get(expected)) {
          expected = lineage.heir(expected, KeyPartitioner.point(key));
        }
        assertThat(heirs.partitionOf(key)).isEqualTo(expected);
      }
    }
  }

  @Test
  void heirsThatFollowRetirementsInAnyOrderAreThoseFoundAfresh() {
    Lineage lineage = randomLineage(60);
    var parents = new ArrayList<>(IntStream.range(0, lineage.size()).boxed().toList());
    parents.removeIf(lineage::isLeaf);
    Collections.shuffle(parents, random);
    var retired = new BitSet();
    var heirs = new Heirs(0, lineage, retired::get);

    for (int parent : parents) {
      retired.set(parent);
      heirs = heirs.after(lineage, retired::get);
      var afresh = new Heirs(0, lineage, retired::get);
      assertThat(heirs).usingRecursiveComparison().isEqualTo(afresh);
    }
  }

  @Test
  void aKeyAtTheCutGoesUpAndNoKeyGoesDown() {
    byte[] key = {1};
    var lineage = Lineage.of(1, List.of(Reshape.split(0, KeyPartitioner.point(key))), Map.of());
    var heirs = new Heirs(0, lineage, partition -> partition == 0);

    assertThat(heirs.partitionOf(key)).isEqualTo(2);
    assertThat(heirs.partitionOf(null)).isEqualTo(1);
  }

  @Test
  void thousandsOfUndoneSplitsLeaveOneHeir() {
    var reshapes = new ArrayList<Reshape>();
    for (int parent = 0; parent < 9000; parent += 3) {
      long cut = random.nextLong(1, KeyRange.POINTS);
      reshapes.add(Reshape.split(parent, cut));
      reshapes.add(new Reshape(List.of(parent + 1, parent + 2), cut));
    }
    var heirs = new Heirs(0, Lineage.of(1, reshapes, Map.of()), partition -> partition < 9000);

    assertThat(heirs.isSole()).isTrue();
    assertThat(heirs.partitionOf(new byte[] {1})).isEqualTo(9000);
  }

  private Lineage randomLineage(int steps) {
    var reshapes = new ArrayList<Reshape>();
    Lineage lineage = Lineage.of(1);
    while (reshapes.size() < steps) {
      List<Integer> leaves = lineage.leaves();
      int at = random.nextInt(leaves.size());
      KeyRange range = lineage.range(leaves.get(at));
      reshapes.add(
          at > 0 && random.nextBoolean()
              ? lineage.mergeOf(leaves.get(at - 1), leaves.get(at))
              : Reshape.split(leaves.get(at), random.nextLong(range.from() + 1, range.to())));
      lineage = Lineage.of(1, reshapes, Map.of());
    }
    return lineage;
  }
}
