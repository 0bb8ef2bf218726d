package dev.gyre.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.TopicPartition;
import dev.gyre.ring.KeyRange;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Partition 0 is split into 1 and 2, which merge into 3. Each holds the offsets from 2 to 10. */
class CutTest {
  private static final long CUT = KeyRange.whole(0).middle();
  private static final List<Integer> ALL = List.of(0, 1, 2, 3);
  private static final Map<Integer, Long> SEALED = Map.of(0, 10L, 1, 10L, 2, 10L);

  private final List<Integer> asked = new ArrayList<>();

  @Test
  void latestIsEveryEndOnceAllParentsAreSealed() {
    assertThat(cut(SEALED, ALL, Position.latest()))
        .isEqualTo(Map.of(0, 10L, 1, 10L, 2, 10L, 3, 10L));
  }

  @Test
  void aChildStartsAtItsFirstRecordWhileOneParentIsNotSealed() {
    assertThat(cut(Map.of(0, 10L, 1, 10L), ALL, Position.latest()))
        .isEqualTo(Map.of(0, 10L, 1, 10L, 2, 10L, 3, 2L));
  }

  @Test
  void anOffsetIsForTheEldestThatAreNamed() {
    assertThat(cut(SEALED, List.of(1, 2, 3), Position.offset(10)))
        .isEqualTo(Map.of(1, 10L, 2, 10L, 3, 2L));
    assertThat(cut(SEALED, List.of(0, 1), Position.offset(10)))
        .isEqualTo(Map.of(0, 10L, 1, 2L, 3, 2L));
  }

  @Test
  void descendantsThatAreNotNamedMoveOnlyIfThereIsSomethingToReadBeforeThem() {
    assertThat(cut(SEALED, List.of(1), Position.offset(9))).isEqualTo(Map.of(1, 9L, 3, 2L));
    assertThat(cut(SEALED, List.of(1), Position.offset(10))).isEqualTo(Map.of(1, 10L));
  }

  @Test
  void noFirstRecordIsLookedUpTwice() {
    assertThat(cut(SEALED, List.of(0, 1), Position.earliest()))
        .isEqualTo(Map.of(0, 2L, 1, 2L, 2, 2L, 3, 2L));
    assertThat(asked).containsExactlyInAnyOrderElementsOf(ALL);

    asked.clear();
    cut(SEALED, ALL, Position.offset(5));
    assertThat(asked).containsExactlyInAnyOrderElementsOf(ALL);
  }

  private Map<Integer, Long> cut(Map<Integer, Long> ends, List<Integer> named, Position position) {
    var lineage =
        Lineage.of(1, List.of(Reshape.split(0, CUT), new Reshape(List.of(1, 2), CUT)), ends);
    return Cut.across(lineage, Set.copyOf(named), any -> true, position, this::locate)
        .entrySet()
        .stream()
        .collect(Collectors.toMap(entry -> entry.getKey().partition(), Map.Entry::getValue));
  }

  private Map<TopicPartition, Long> locate(List<Integer> ids, Position position) {
    asked.addAll(ids);
    long offset =
        position instanceof Position.Offset exact
            ? exact.offset()
            : position instanceof Position.Earliest ? 2 : 10;
    return ids.stream().collect(Collectors.toMap(id -> new TopicPartition("t", id), id -> offset));
  }
}
