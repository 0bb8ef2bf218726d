package dev.gyre.broker.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TurnsTest {
  private final Turns<String> turns = new Turns<>();

  @Test
  void aLiveStreamWaitsForOneRoundOfTheBacklogAtMost() {
    IntStream.range(0, 1000).forEach(i -> turns.add("behind " + i, false));
    assertThat(turns.take(2, stream -> true)).containsExactly("behind 0", "behind 1");
    turns.putBack(List.of("behind 1"));

    turns.add("live", true);
    assertThat(turns.take(2, stream -> true)).containsExactly("live");
    turns.add("live", true);
    assertThat(turns.take(2, stream -> true)).containsExactly("behind 1", "behind 2");
  }

  @Test
  void streamsThatHaveEndedCostNoTurn() {
    turns.add("ended", true);
    turns.add("open", false);

    assertThat(turns.take(2, "open"::equals)).containsExactly("open");
    assertThat(turns.take(2, "open"::equals)).isEmpty();
  }
}
