package dev.gyre.cli.admin;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gyre.cli.Call;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulateCommandTest {
  private static final Pattern EXAMPLE =
      Pattern.compile("\\$ gyre ring simulate (.*)\\R([^`]*)```");

  @Test
  void theManualShowsWhatTheCommandPrints() throws IOException {
    List<MatchResult> examples =
        EXAMPLE.matcher(Files.readString(Path.of("../docs/ring.md"))).results().toList();

    assertThat(examples).isNotEmpty();
    for (MatchResult example : examples) {
      assertThat(example.group(2))
          .as("The output of %s in docs/ring.md", example.group(1))
          .isEqualToNormalizingNewlines(simulate(example.group(1)).succeeds().out());
    }
  }

  @Test
  void aWeightAloneAddsNoBroker() throws IOException {
    JsonNode report = simulate("--weight 2=1.5 --weight 1=3 --trials 2 --json").succeeds().json();

    assertThat(report.at("/scenario/brokersAfter").asInt()).isEqualTo(3);
    assertThat(report.at("/scenario/weights")).hasToString("{\"1\":3.0,\"2\":1.5}");
  }

  @ParameterizedTest
  @CsvSource({
    "--brokers 0, 0 brokers before",
    "--to 2 --replicas 3, 3 replicas on 2 brokers",
    "--weight 4=2, the brokers are 1 to 3",
    "--weight 1=NaN, Use 0.01 to 100",
    "--weight 1=1, Nothing changes",
    "--weight 2, BROKER=W",
    "--partitions 100000 --trials 1000, Use fewer trials"
  })
  void badInputIsAWrongCall(String options, String message) {
    assertThat(simulate(options).exits(2).err()).contains(message);
  }

  private static Call simulate(String options) {
    return Call.gyre(("ring simulate " + options).split(" "));
  }
}
