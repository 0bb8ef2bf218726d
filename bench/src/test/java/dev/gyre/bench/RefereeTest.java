package dev.gyre.bench;

import static dev.gyre.bench.Side.GYRE;
import static dev.gyre.bench.Side.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.bench.Track.Purpose;
import dev.gyre.cli.bench.Result;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RefereeTest {
  private static final Map<String, String> A = Map.of("linger.ms", "1");
  private static final Map<String, String> B = Map.of("linger.ms", "2");
  private static final Map<String, String> C = Map.of("linger.ms", "3");
  private static final Row ROW =
      new Row(
          "row",
          Setup.ONE_BROKER,
          Row.Work.PRODUCE,
          100,
          12,
          List.of(Metric.records(3)),
          List.of(A, B, C));

  private record Call(Side side, Map<String, String> settings, Purpose purpose) {}

  private final List<Call> calls = new ArrayList<>();

  @Test
  void laterRowsWarmUpUntilTwoRoundsWithoutGain() throws IOException {
    var referee = new Referee(EnumSet.of(GYRE), 1, 50);
    referee.judge(ROW, scoring(100));
    calls.clear();
    referee.judge(ROW, scoring(100, 200, 190, 300, 301, 290, 1));
    assertThat(calls).filteredOn(call -> call.purpose() == Purpose.WARM_UP).hasSize(6);
  }

  @ParameterizedTest
  @EnumSource
  void aColdSystemWarmsUpEvenWithoutGain(Side side) throws IOException {
    new Referee(EnumSet.of(side), 1, 50).judge(ROW, scoring(100));
    assertThat(calls).filteredOn(call -> call.purpose() == Purpose.WARM_UP).hasSize(21);
  }

  @Test
  void kafkaRunsWithTheWinnerOfThePlayOffAndTheSystemsAlternate() throws IOException {
    // C screens best and B second, and B wins the play-off.
    var outcome =
        new Referee(EnumSet.allOf(Side.class), 2, 0).judge(ROW, scoring(1, 2, 3, 4, 5, 9));
    assertThat(outcome.kafkaSettings()).isEqualTo(B);
    var gyre = new Call(GYRE, Map.of(), Purpose.MEASUREMENT);
    var kafka = new Call(KAFKA, B, Purpose.MEASUREMENT);
    assertThat(calls).endsWith(gyre, kafka, gyre, kafka);
  }

  @Test
  void kafkasClientsHaveTheSameSettingsAgainstBothSystems() throws IOException {
    var row =
        new Row(
            "row", Setup.KAFKA_CLIENTS, Row.Work.PRODUCE, 100, 12, ROW.metrics(), List.of(A, B));
    new Referee(EnumSet.allOf(Side.class), 1, 0).judge(row, scoring(1, 2));
    assertThat(calls)
        .endsWith(new Call(GYRE, B, Purpose.MEASUREMENT), new Call(KAFKA, B, Purpose.MEASUREMENT));
  }

  @Test
  void aRoundThatTheOtherSystemDisturbedIsRunAgain() throws IOException {
    var samples = List.of(sample(1, 500), sample(2, 0)).iterator();
    var outcome =
        new Referee(EnumSet.of(GYRE), 1, 0).judge(ROW, (side, settings, purpose) -> samples.next());
    assertThat(outcome.samples().get(GYRE)).containsExactly(sample(2, 0));
  }

  @Test
  void aSystemThatIsNeverIdleIsReported() throws IOException {
    var outcome =
        new Referee(EnumSet.of(GYRE), 2, 0).judge(ROW, (side, settings, purpose) -> sample(1, 500));
    assertThat(Report.lines(List.of(outcome)))
        .contains("- The other system was busy during 2 of Gyre's rounds of row.");
  }

  @Test
  void aFaultIsCausedOnlyInRoundsThatCount() throws IOException {
    var row =
        new Row("row", Setup.THREE_BROKERS, Row.Work.KILL, 100, 12, ROW.metrics(), List.of(A));
    new Referee(EnumSet.allOf(Side.class), 1, 50).judge(row, scoring(1));
    assertThat(calls)
        .containsExactly(
            new Call(GYRE, Map.of(), Purpose.MEASUREMENT), new Call(KAFKA, A, Purpose.MEASUREMENT));
  }

  /** Rounds of one second with these counts. The last repeats. */
  private Track scoring(long... records) {
    return (side, settings, purpose) -> {
      calls.add(new Call(side, settings, purpose));
      return sample(records[Math.min(calls.size(), records.length) - 1], 0);
    };
  }

  private static Sample sample(long records, long rivalMillis) {
    var result = new Result(records, records * 108, 1_000_000_000, null);
    return new Sample(result, Duration.ZERO, Duration.ZERO, Duration.ofMillis(rivalMillis), null);
  }
}
