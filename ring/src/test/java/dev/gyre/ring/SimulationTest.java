package dev.gyre.ring;

import static dev.gyre.ring.RingTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.ring.Simulation.Result;
import dev.gyre.ring.Simulation.Scenario;
import dev.gyre.ring.Simulation.Strategy;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulationTest {
  @ParameterizedTest
  @CsvSource({"5, 6, 1", "6, 5, 1", "10, 12, 3"})
  void onlyGyreIsBothEvenAndSparing(int before, int after, int replicas) {
    List<Result> results = Simulation.run(new Scenario(before, after, 120, replicas, 256, 30, 1));
    assertThat(results).extracting(Result::strategy).containsExactly(Strategy.values());
    Result modulo = results.get(0);
    Result plain = results.get(1);
    Result vnodes = results.get(2);
    assertThat(modulo.movedOverLeast()).isGreaterThan(3);
    assertThat(plain.busiestOverFair()).isGreaterThan(vnodes.busiestOverFair());
    assertThat(vnodes.busiestOverFair()).isGreaterThan(1.1);
    assertThat(vnodes.movedOverLeast()).isBetween(0.9, 1.1);
    assertThat(results.get(3)).isEqualTo(new Result(Strategy.GYRE, 1, 1));
  }

  @Test
  void theSeedDecidesTheResult() {
    assertThat(Simulation.run(new Scenario(3, 4, 12, 1, 8, 5, 1)))
        .isEqualTo(Simulation.run(new Scenario(3, 4, 12, 1, 8, 5, 1)))
        .isNotEqualTo(Simulation.run(new Scenario(3, 4, 12, 1, 8, 5, 2)));
  }

  @Test
  void refusesWhatItCannotSimulate() {
    assertRefused(() -> new Scenario(3, 3, 12, 1, 256, 1, 1), "Nothing changes");
    assertRefused(() -> new Scenario(3, 0, 12, 1, 256, 1, 1), "0 brokers after");
    assertRefused(() -> new Scenario(3, 2, 12, 3, 256, 1, 1), "3 replicas on 2 brokers");
    assertRefused(() -> new Scenario(3, 4, 0, 1, 256, 1, 1), "0 partitions");
    assertRefused(() -> new Scenario(3, 4, 100_000, 3, 256, 1_000, 1), "fewer trials");
  }
}
