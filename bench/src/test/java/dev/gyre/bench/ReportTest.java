package dev.gyre.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.cli.bench.Result;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReportTest {
  @Test
  void theRatioIsOfMedians() {
    assertThat(report("produce-100b", millions(9, 4, 5), millions(1, 8, 2)))
        .contains("| produce-100b | 5 M/s (4 to 9) | 2 M/s (1 to 8) | 2.5x | 3x | no |");
  }

  @Test
  void anEvenCountHasItsMedianBetweenTheMiddleTwo() {
    assertThat(report("produce-1kb", millions(1, 3, 5, 100), millions(2, 2)))
        .contains(
            "| produce-1kb | 400 MB/s (100 to 10000) | 200 MB/s (200 to 200) | 2x | 2x | yes |");
  }

  @Test
  void lessLatencyIsBetter() {
    assertThat(report("latency", latency(0.5, 12), latency(2, 6)))
        .contains(
            "| latency p50 | 0.5 ms (0.5 to 0.5) | 2 ms (2 to 2) | 1/4 | 1/3 | yes |",
            "| latency p99 | 12 ms (12 to 12) | 6 ms (6 to 6) | 1/0.5 | 1/2 | no |");
  }

  @Test
  void cpuIsTheTotalOverAllBytes() {
    assertThat(report("consume-1kb", millions(5, 15), millions(2)))
        .contains("| consume-1kb | 1 | 3 | 5 | 15 |");
  }

  @Test
  void oneSystemAloneHasNoRatio() {
    assertThat(report("consume-100b", millions(5), List.of()))
        .contains("| consume-100b | 5 M/s (5 to 5) | - | - | 3x | - |");
  }

  @Test
  void oneStallOverTheLimitMissesTheTargetWhateverTheMedian() {
    assertThat(report("kill", stalls(100, 1200, 200), stalls(9000)))
        .contains(
            "| kill longest stall | 200 ms (100 to 1200) | 9000 ms (9000 to 9000) | 1/45 | 1/10, never over 1000 ms | no |");
  }

  @Test
  void aLimitIsJudgedWithoutKafka() {
    assertThat(report("restart", stalls(40, 250), List.of()))
        .contains(
            "| restart longest stall | 145 ms (40 to 250) | - | - | never over 250 ms | yes |")
        .noneMatch(line -> line.contains("CPU"));
  }

  @Test
  void aMoveIsJudgedByItsTime() {
    assertThat(report("move", List.of(Sample.of(new Result(1, 1, 900_000_000, null))), millions(1)))
        .contains("| move | 0.9 s (0.9 to 0.9) | 1 s (1 to 1) | 1/1.11 | 1/2 | no |");
  }

  @Test
  void latencyDuringAMoveIsHeldToTheQuietOfTheSameRound() {
    List<Sample> rounds = List.of(moving(3, 2), moving(9, 5), moving(8, 1));
    assertThat(report("move-latency", rounds, List.of()))
        .contains(
            "| move-latency p99 | 8 ms (3 to 9) | - | - | - | - |",
            "| move-latency p99 when quiet | 2 ms (1 to 5) | - | - | - | - |",
            "| move-latency p99 over quiet | 1.8 x (1.5 to 8) | - | - | at most 2 x | yes |");
    assertThat(report("move-latency", List.of(moving(5, 2)), List.of()))
        .contains(
            "| move-latency p99 over quiet | 2.5 x (2.5 to 2.5) | - | - | at most 2 x | no |");
  }

  private static Sample moving(double p99, double quietP99) {
    return Sample.of(latency(1, p99).get(0).result(), latency(1, quietP99).get(0).result());
  }

  private static List<Sample> stalls(double... millis) {
    return Arrays.stream(millis)
        .mapToObj(max -> sample(new Result(1, 100, 1, new Result.Latency(1, 1, 1, max))))
        .toList();
  }

  private static List<String> report(String name, List<Sample> gyre, List<Sample> kafka) {
    Row row = Row.ALL.stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
    var samples = Map.of(Side.GYRE, gyre, Side.KAFKA, kafka);
    return Report.lines(List.of(new Referee.Outcome(row, samples, Map.of())));
  }

  /** Rounds of one second, with records of 100 bytes. */
  private static List<Sample> millions(long... counts) {
    return Arrays.stream(counts)
        .mapToObj(n -> sample(new Result(n * 1_000_000, n * 100_000_000, 1_000_000_000, null)))
        .toList();
  }

  private static List<Sample> latency(double p50, double p99) {
    return List.of(sample(new Result(1, 100, 1, new Result.Latency(p50, p99, p99, p99))));
  }

  private static Sample sample(Result result) {
    return new Sample(result, Duration.ofSeconds(1), Duration.ofSeconds(3), Duration.ZERO, null);
  }
}
