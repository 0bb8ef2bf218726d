package dev.gyre.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SimulationTest {
  private static final int QUICK_SEEDS = 200;
  private static final int ALL_SEEDS = 5_000;

  @Test
  void theSameSeedGivesTheSameTrace() {
    for (long seed = 0; seed < 10; seed++) {
      assertThat(traceOf(seed)).isEqualTo(traceOf(seed)).isNotEqualTo(traceOf(seed + 1));
    }
  }

  @Test
  void fixedSeedsReachEveryInterestingStateAndBreakNoPromise() {
    assertPasses(0, QUICK_SEEDS);
  }

  @Test
  @Tag("long")
  void manyMoreSeedsBreakNoPromise() {
    assertPasses(QUICK_SEEDS, ALL_SEEDS - QUICK_SEEDS);
  }

  private static void assertPasses(long from, long count) {
    Seeds.Result result = Seeds.run(from, count, setup -> true, false);
    if (!result.failures().isEmpty()) {
      throw result.failures().get(result.failures().firstKey());
    }
    assertThat(result.sights())
        .containsOnlyKeys(Sight.values())
        .allSatisfy((sight, seen) -> assertThat(seen).as("%s", sight).isGreaterThan(count / 20));
  }

  private static List<String> traceOf(long seed) {
    var lines = new ArrayList<String>();
    Simulation.run(seed, lines::add);
    return lines;
  }
}
