package dev.gyre.ring;

import static dev.gyre.ring.RingTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.gyre.ring.Simulation.Result;
import dev.gyre.ring.Simulation.Strategy;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulationTest {
  @ParameterizedTest
  @CsvSource({"5, 6, 1", "6, 5, 1", "10, 12, 3"})
  void onlyGyreIsBothEvenAndSparing(int before, int after, int replicas) {
    List<Result> results =
        Simulation.run(new Scenario(before, after, Map.of(), 120, replicas, 256, 30, 1));
    assertThat(results).extracting(Result::strategy).containsExactly(Strategy.values());
    Result modulo = results.get(0);
    Result plain = results.get(1);
    Result vnodes = results.get(2);
    assertThat(modulo.movedOverLeast()).isGreaterThan(3);
    assertThat(plain.busiestOverFair()).isGreaterThan(vnodes.busiestOverFair());
    assertThat(vnodes.busiestOverFair()).isGreaterThan(1.1);
    assertThat(vnodes.movedOverLeast()).isBetween(0.9, 1.1);
    assertThat(results.get(3).busiestOverFair()).isOne();
    assertThat(results.get(3).movedOverLeast()).isCloseTo(1, within(1e-9));
  }

  @Test
  void onlyVnodesAndGyreFollowAWeight() {
    List<Result> results = Simulation.run(new Scenario(4, 4, Map.of(2, 3.0), 120, 1, 256, 30, 1));
    assertThat(results.subList(0, 2))
        .allMatch(result -> result.movedOverLeast() == 0 && result.busiestOverFair() > 1.5);
    assertThat(results.get(2).movedOverLeast()).isBetween(0.9, 1.1);
    assertThat(results.get(3).busiestOverFair()).isOne();
    assertThat(results.get(3).movedOverLeast()).isCloseTo(1, within(1e-9));
  }

  @Test
  void theSeedDecidesTheResult() {
    assertThat(Simulation.run(new Scenario(3, 4, Map.of(), 12, 1, 8, 5, 1)))
        .isEqualTo(Simulation.run(new Scenario(3, 4, Map.of(), 12, 1, 8, 5, 1)))
        .isNotEqualTo(Simulation.run(new Scenario(3, 4, Map.of(), 12, 1, 8, 5, 2)));
  }

  @Test
  void refusesWhatItCannotSimulate() {
    assertRefused(() -> new Scenario(3, 3, Map.of(), 12, 1, 256, 1, 1), "Nothing changes");
    assertRefused(() -> new Scenario(3, 0, Map.of(), 12, 1, 256, 1, 1), "0 brokers after");
    assertRefused(() -> new Scenario(3, 2, Map.of(), 12, 3, 256, 1, 1), "3 replicas on 2 brokers");
    assertRefused(() -> new Scenario(3, 4, Map.of(), 0, 1, 256, 1, 1), "0 partitions");
    assertRefused(() -> new Scenario(3, 4, Map.of(), 100_000, 3, 256, 1_000, 1), "fewer trials");
    assertRefused(() -> new Scenario(3, 2, Map.of(3, 2.0), 12, 1, 256, 1, 1), "are 1 to 2");
    assertRefused(() -> new Scenario(3, 3, Map.of(3, 0.0), 12, 1, 256, 1, 1), "Broker 3 cannot");
    assertRefused(() -> new Scenario(3, 3, Map.of(3, 2.0), 12, 3, 256, 1, 1), "Nothing changes");
  }
}
