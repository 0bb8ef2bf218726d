package dev.gyre.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class VictimsTest {
  private final Victims victims = new Victims(3);

  @Test
  void allTakeTurnsStartingWithTheController() {
    assertThat(Stream.of(2, 2, 2, 2).map(victims::next)).containsExactly(2, 1, 3, 2);
  }

  @Test
  void aControllerThatMovesIsStillStruckOnceInThreeRounds() {
    assertThat(Stream.of(2, 1, 1, 1).map(victims::next)).containsExactly(2, 3, 2, 1);
  }
}
