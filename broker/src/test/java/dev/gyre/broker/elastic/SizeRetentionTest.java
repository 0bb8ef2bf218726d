package dev.gyre.broker.elastic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.PartitionTraffic;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class SizeRetentionTest {
  private static final long SILENT = -1;

  /** 0 is split into 1 and 2, and those are merged into 3. */
  private static final List<Reshape> DIAMOND =
      List.of(Reshape.split(0, 9), new Reshape(List.of(1, 2), 9));

  private Lineage lineage = Lineage.of(1, DIAMOND, Map.of(0, 5L, 1, 5L, 2, 5L));

  @Test
  void everyDescendantCountsOnce() {
    assertThat(toEmpty(500, 20, 20, 59)).isEmpty();
    assertThat(toEmpty(500, 20, 20, 60)).containsExactly(0);
  }

  @Test
  void theOldestGenerationGoesFirst() {
    assertThat(toEmpty(1, 20, 20, 100)).containsExactly(0);
    assertThat(toEmpty(0, 20, 20, 100)).containsExactly(1, 2);
    assertThat(toEmpty(0, 0, 0, 900)).isEmpty();
  }

  @Test
  void aSiblingIsNoDescendant() {
    assertThat(toEmpty(0, 500, 500, 99)).isEmpty();
  }

  @Test
  void nothingIsAssumedOfASilentPartition() {
    assertThat(toEmpty(500, 20, 20, SILENT)).isEmpty();
    assertThat(toEmpty(SILENT, 20, 20, 100)).isEmpty();
    assertThat(toEmpty(500, SILENT, 0, 100)).containsExactly(0);
  }

  @Test
  void aParentWithoutAnEndIsLeftAlone() {
    lineage = Lineage.of(1, DIAMOND, Map.of(0, 5L, 1, 5L));
    assertThat(toEmpty(0, 20, 20, 100)).containsExactly(1);
  }

  private List<Integer> toEmpty(long... sizes) {
    var measured = new HashMap<Integer, PartitionTraffic>();
    for (int id = 0; id < sizes.length; id++) {
      if (sizes[id] != SILENT) {
        var partition = new PartitionRef(new UUID(1, 1), id);
        measured.put(
            id,
            new PartitionTraffic(
                partition, 0, 0, 0, sizes[id], PartitionTraffic.NO_CUT, List.of()));
      }
    }
    return SizeRetention.toEmpty(lineage, 100, measured);
  }
}
