package dev.gyre.cli;

import static dev.gyre.cli.Call.gyre;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GyreTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "dev",
        "zookeeper",
        "broker",
        "topic",
        "topic create",
        "topic list",
        "topic describe",
        "topic alter",
        "topic delete",
        "produce",
        "consume",
        "ring",
        "ring show",
        "ring owner",
        "ring simulate",
        "rebalance",
        "config",
        "completion",
        "config list",
        "config set",
        "health"
      })
  void everyCommandHasHelpAndItsOptionsAreInTheManual(String command) throws IOException {
    Call help = gyre((command + " --help").split(" ")).succeeds();

    assertThat(help.out()).startsWith("Usage: gyre " + command);
    assertThat(help.err()).isEmpty();
    assertThat(Files.readString(Path.of("../docs/commands.md")))
        .contains(
            Pattern.compile("--[a-z-]+")
                .matcher(help.out())
                .results()
                .map(MatchResult::group)
                .toList());
  }

  @Test
  void showsItsVersion() {
    assertThat(gyre("--version").succeeds().out()).matches("gyre \\d+\\.\\d+\\S+\\s+");
  }

  @Test
  void withoutACommandListsThemAsAWrongCall() {
    Call call = gyre().exits(2);

    assertThat(call.err()).contains("produce", "consume");
    assertThat(call.out()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "prodcue t | Did you mean produce?",
        "topic descibe t | Did you mean describe?",
        "consume t --untilend | Did you mean --until-end?",
        "consume t --from yesterday | --from cannot be \"yesterday\"",
        "consume t --max -1 | --max must be 0 or more",
        "consume t --format json --key-separator : | --key-separator is for text",
        "produce t --key-separator \\x0a | cannot be empty or hold a newline",
        "produce t --timeout 1h | 15 minutes at most",
        "produce t --key-separator \uFFFD | Use a UTF-8 locale",
        "topic create t --partitions 0 | --partitions must be 1 or more",
        "topic delete t | Add --yes",
        "topic alter t | Say what to change",
        "topic alter t --replicas 0 | --replicas must be 1 or more",
        "topic alter t --set a=b --no-wait | --no-wait needs --replicas",
        "rebalance --status --drain 1 | --status cannot be used with --drain",
        "rebalance --cancel --resume | --cancel cannot be used with --resume",
        "rebalance --cancel --dry-run | --cancel cannot be used with --dry-run",
        "rebalance --no-wait --dry-run | --dry-run cannot be used with --no-wait",
        "rebalance --drain one | is not an int",
        "rebalance --drain -1 | --drain must be 0 or more",
        "rebalance --weight 2 | like 4=1.5",
        "rebalance --weight 2=NaN | like 4=1.5",
        "rebalance --weight 2=0 | Use 0.01 to 100",
        "rebalance --weight 2=1 --weight 2=3 | names broker 2 twice",
        "rebalance --dry-run --throttle fast | throttle",
        "health --wait 30 | Write it like 30s",
        "ring show --server a:b | is not an address",
        "ring --json simulate | after the subcommand",
      })
  void aWrongCallIsRefusedBeforeItConnects(String line, String message) {
    String server = line.startsWith("ring") ? "" : " --server 127.0.0.1:1";
    Call call = gyre((line + server).split(" ")).exits(2);

    assertThat(call.err()).contains(message).doesNotContain("\tat ");
    assertThat(call.out()).isEmpty();
  }

  @Test
  void argumentsAreNeitherExpandedNorObeyedByTheTerminal(@TempDir Path directory)
      throws IOException {
    Path file = Files.writeString(directory.resolve("arguments"), "--version");

    assertThat(gyre("@" + file).exits(2).err()).contains("@" + file);
    assertThat(gyre("topic", "delete", "${sys:user.dir}").exits(2).err())
        .contains("${sys:user.dir}");
    assertThat(gyre("\u001b[2J\n").exits(2).err())
        .contains("\\u001b[2J\\u000a")
        .doesNotContain("\u001b");
  }

  @Test
  void showsAStackTraceOnlyWhenVerbose(@TempDir Path directory) {
    String missing = directory.resolve("missing").toString();

    assertThat(gyre("produce", "t", "--file", missing).exits(1).err())
        .contains(missing)
        .hasLineCount(1);
    assertThat(gyre("produce", "t", "--file", missing, "--verbose").exits(1).err())
        .contains("\tat ");
  }
}
