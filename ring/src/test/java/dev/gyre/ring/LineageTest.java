package dev.gyre.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class LineageTest {
  private static final Reshape SPLIT = Reshape.split(0, 1_000);

  static Stream<Lineage> lineages() {
    return LongStream.range(0, 30).mapToObj(seed -> grow(new SplittableRandom(seed)));
  }

  @ParameterizedTest
  @MethodSource("lineages")
  void theLeavesHoldEveryPointOnce(Lineage lineage) {
    long next = 0;
    for (int leaf : lineage.leaves()) {
      KeyRange range = lineage.range(leaf);
      assertThat(range.root() * KeyRange.POINTS + range.from()).isEqualTo(next);
      assertThat(range.to()).isGreaterThan(range.from());
      next += range.to() - range.from();
    }
    assertThat(next).isEqualTo(lineage.roots() * KeyRange.POINTS);
  }

  @ParameterizedTest
  @MethodSource("lineages")
  void bothEndsOfARangePassToAChildThatHoldsThem(Lineage lineage) {
    for (int parent : all(lineage).filter(index -> !lineage.isLeaf(index)).toArray()) {
      KeyRange range = lineage.range(parent);
      long cut = lineage.range(lineage.heir(parent, range.to() - 1)).from();
      for (long point :
          LongStream.of(range.from(), cut - 1, cut, range.to() - 1)
              .filter(range::contains)
              .toArray()) {
        int heir = lineage.heir(parent, point);
        assertThat(lineage.range(heir).contains(point)).isTrue();
        assertThat(lineage.parents(heir)).contains(parent);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("lineages")
  void aKeyGoesToTheOldestPartitionThatHoldsItAndIsNotSealed(Lineage lineage) {
    for (int i = 0; i < 100; i++) {
      byte[] key = {(byte) i};
      int root = KeyPartitioner.partition(key, lineage.roots());
      IntStream open =
          all(lineage)
              .filter(index -> !lineage.isSealed(index) && lineage.range(index).root() == root)
              .filter(index -> lineage.range(index).contains(KeyPartitioner.point(key)));
      assertThat(open.findFirst()).hasValue(lineage.partitionOf(key));
    }
  }

  @ParameterizedTest
  @MethodSource("lineages")
  void aReaderGetsToTheLeavesAndNeverPassesAnOlderPartitionOfTheSameKeys(Lineage shape) {
    var ends = new HashMap<Integer, Long>();
    all(shape).forEach(index -> ends.put(index, (long) index % 3));
    Lineage lineage = Lineage.of(shape.roots(), shape.reshapes(), ends);
    var random = new SplittableRandom(lineage.size());
    long[] offsets = new long[lineage.size()];
    List<Integer> readable = List.of();
    for (boolean more = true; more; ) {
      readable = lineage.readable(index -> offsets[index]);
      for (int index : readable) {
        assertThat(IntStream.range(0, index))
            .filteredOn(older -> overlap(lineage.range(older), lineage.range(index)))
            .allMatch(older -> offsets[older] == ends.get(older));
      }
      List<Integer> sealed = readable.stream().filter(lineage::isSealed).toList();
      more = !sealed.isEmpty();
      if (more) {
        offsets[sealed.get(random.nextInt(sealed.size()))]++;
      }
    }
    assertThat(readable).containsExactlyInAnyOrderElementsOf(lineage.leaves());
  }

  @Test
  void aLaterViewThatLagsTakesNothingAwayAndMayCorrectAnEnd() {
    Lineage known = Lineage.of(1, List.of(SPLIT, Reshape.split(1, 5)), Map.of(0, 9L, 1, 4L));

    assertThat(known.merge(Lineage.of(1))).isEqualTo(known);
    assertThat(Lineage.of(1).merge(known)).isEqualTo(known);
    assertThat(known.merge(Lineage.of(1, List.of(SPLIT), Map.of(0, 7L))).ends())
        .isEqualTo(Map.of(0, 7L, 1, 4L));
  }

  @Test
  void impossibleReshapesSayWhy() {
    assertImpossible(Reshape.split(0, 5), "is sealed, and continues as [2, 3]");
    assertImpossible(Reshape.split(4, 5), "no partition 4");
    assertImpossible(Reshape.split(2, 0), "it has 0 to 999");
    assertImpossible(Reshape.split(2, 1_000), "it has 0 to 999");
    assertImpossible(new Reshape(List.of(3, 2), 1_000), "not adjacent");
    assertImpossible(new Reshape(List.of(2, 2), 0), "not adjacent");
    assertImpossible(new Reshape(List.of(3, 1), 0), "not adjacent");
  }

  private static void assertImpossible(Reshape reshape, String reason) {
    assertThatThrownBy(() -> Lineage.of(2, List.of(SPLIT, reshape), Map.of()))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(reason);
  }

  /** Most parents have an end, whether or not their own parents do, as in a mixed view. */
  private static Lineage grow(SplittableRandom random) {
    Lineage lineage = Lineage.of(random.nextInt(1, 4));
    var reshapes = new ArrayList<Reshape>();
    var ends = new HashMap<Integer, Long>();
    for (int left = random.nextInt(30); left > 0; left--) {
      List<Integer> leaves = lineage.leaves();
      int at = random.nextInt(leaves.size());
      int next = leaves.get((at + 1) % leaves.size());
      KeyRange range = lineage.range(leaves.get(at));
      Reshape reshape =
          range.precedes(lineage.range(next)) && random.nextBoolean()
              ? lineage.mergeOf(next, leaves.get(at))
              : Reshape.split(leaves.get(at), random.nextLong(range.from() + 1, range.to()));
      reshapes.add(reshape);
      reshape.parents().stream()
          .filter(parent -> random.nextInt(8) > 0)
          .forEach(parent -> ends.put(parent, 1L));
      lineage = Lineage.of(lineage.roots(), reshapes, ends);
    }
    return lineage;
  }

  private static IntStream all(Lineage lineage) {
    return IntStream.range(0, lineage.size());
  }

  private static boolean overlap(KeyRange one, KeyRange other) {
    return one.root() == other.root() && one.from() < other.to() && other.from() < one.to();
  }
}
