package dev.gyre.cli.rebalance;

import static dev.gyre.cli.rebalance.Samples.MB;
import static dev.gyre.cli.rebalance.Samples.SECOND;
import static dev.gyre.cli.rebalance.Samples.move;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.cli.Call;
import dev.gyre.cli.rebalance.Progress.Reading;
import dev.gyre.client.Move;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private static final Reading HALF =
      new Reading(1, 4, 50 * MB, 100 * MB, 0.5, 10 * MB, Duration.ofSeconds(5));

  private final Progress progress = new Progress();

  @Test
  void aMoveThatIsListedNoMoreCountsAsCopied() {
    assertThat(at(0, move(0, 100 * MB, 0), move(1, 100 * MB, 0)).bytesPerSecond()).isNull();

    Reading reading = at(5, move(1, 100 * MB, 50 * MB));

    assertThat(ProgressDisplay.line(reading))
        .isEqualTo("74%: 1 of 2 moves, 150MB of 200MB, 30MB/s, 2s left");
  }

  @Test
  void whatWasCopiedBeforeTheWaitIsNoPartOfTheRate() {
    at(0, move(0, 100 * MB, 90 * MB));

    assertThat(at(2, move(0, 100 * MB, 92 * MB)).bytesPerSecond()).isEqualTo(MB);
  }

  @Test
  void theRateForgetsAnEarlierSpeed() {
    at(0, move(0, 900 * MB, 0));
    Reading reading = null;
    for (int second = 1; second <= 11; second++) {
      reading = at(second, move(0, 900 * MB, (500 + second) * MB));
    }

    assertThat(reading.bytesPerSecond()).isEqualTo(MB);
  }

  @Test
  void aSilentBrokerSetsNothingBackAndLeavesTheTimeUnknown() {
    at(0, move(0, 100 * MB, 40 * MB));

    assertThat(ProgressDisplay.line(at(3, move(0, Move.UNKNOWN, Move.UNKNOWN))))
        .isEqualTo("39%: 0 of 1 moves, 40MB of 100MB, 0B/s");
  }

  @Test
  void aTargetThatStartsAgainHasNoNegativeRate() {
    at(0, move(0, 100 * MB, 40 * MB));

    assertThat(at(3, move(0, 100 * MB, 0)).bytesPerSecond()).isZero();
  }

  @Test
  void emptyPartitionsAdvanceByTheirCount() {
    at(0, move(0, 0, 0), move(1, 0, 0));

    assertThat(ProgressDisplay.line(at(4, move(1, 0, 0)))).isEqualTo("50%: 1 of 2 moves, 4s left");
  }

  @Test
  void aNarrowBarKeepsTheRateAndTheTime() {
    assertThat(ProgressDisplay.bar(HALF, 79))
        .isEqualTo("[##########----------]  50%  1/4 moves  50MB/100MB  10MB/s  5s left");
    assertThat(ProgressDisplay.bar(HALF, 45))
        .isEqualTo("[##########----------]  50%  10MB/s  5s left");
  }

  @Test
  void aTerminalGetsOneLineThatNeverWrapsAndIsWipedInTheEnd() {
    String drawn = showEverySecond(3, Map.of("GYRE_TERMINAL_COLUMNS", "30"));

    assertThat(drawn).doesNotContain("\n").endsWith("\r" + " ".repeat(29) + "\r");
    assertThat(drawn.split("\r")).allMatch(line -> line.length() < 30);
  }

  @Test
  void aLogGetsFewPlainLinesInAnHour() {
    String logged = showEverySecond(3600, Map.of());

    assertThat(logged).doesNotContain("\r", "#");
    assertThat(logged.lines().count()).isBetween(120L, 150L);
  }

  private Reading at(int second, Move... moves) {
    return progress.update(List.of(moves), List.of(), second * SECOND);
  }

  private static String showEverySecond(int seconds, Map<String, String> environment) {
    return new Call(
            shell -> {
              try (var display = new ProgressDisplay(shell, 0)) {
                for (int second = 0; second < seconds; second++) {
                  display.show(HALF, second * SECOND);
                }
              }
              return 0;
            })
        .environment(environment)
        .succeeds()
        .err();
  }
}
