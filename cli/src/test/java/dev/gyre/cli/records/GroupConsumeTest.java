package dev.gyre.cli.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gyre.cli.Call;
import dev.gyre.cli.DevCluster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each test's group has its topic's name. */
class GroupConsumeTest {
  @RegisterExtension static final DevCluster CLUSTER = new DevCluster();

  private String topic;

  /** A pipe whose reader takes nothing until it is opened. */
  static final class Gate extends ByteArrayOutputStream {
    final CompletableFuture<Void> reached = new CompletableFuture<>();
    final CompletableFuture<Void> open = new CompletableFuture<>();

    @Override
    public void write(byte[] bytes, int offset, int length) {
      reached.complete(null);
      open.join();
      super.write(bytes, offset, length);
    }
  }

  @Test
  void maxCommitsWhatItPrintedAndNotTheRestOfThePoll() {
    topic = CLUSTER.newTopic(3);
    List<String> sent = produce(0, 100);

    String first = member("--max", "7").succeeds().out();
    String rest = member("--until-end").succeeds().out();

    assertThat(first).hasLineCount(7);
    assertThat((first + rest).lines()).containsExactlyInAnyOrderElementsOf(sent);
    assertThat(member("--until-end").succeeds().out()).isEmpty();
  }

  @Test
  void aFailedWriteCommitsNothing() throws IOException {
    topic = CLUSTER.newTopic(1);
    List<String> sent = produce(0, 5);
    Pipe pipe = Pipe.open();
    pipe.source().close();
    var full =
        new OutputStream() {
          @Override
          public void write(int b) throws IOException {
            throw new IOException("No space left on device");
          }
        };

    try (OutputStream closed = Channels.newOutputStream(pipe.sink())) {
      assertThat(member("--until-end").output(closed).succeeds().err()).isEmpty();
    }
    member("--max", "3", "--json").output(full).exits(1);

    assertThat(member("--until-end").succeeds().out().lines()).isEqualTo(sent);
  }

  @Test
  void membersThatComeAndAreStoppedPrintEachRecordOnce() {
    topic = CLUSTER.newTopic(4);
    List<String> sent = produce(0, 200);
    try (Call first = member().awaitOutput("\n");
        Call second = member().start()) {
      until(() -> describe().findValuesAsText("owner").stream().distinct().count() == 2);
      List<String> more = produce(200, 400);
      second.awaitOutput("\n").stop().succeeds();
      until(() -> describe().findValuesAsText("lag").stream().allMatch("0"::equals));
      first.stop().succeeds();

      assertThat((first.out() + second.out()).lines())
          .containsExactlyInAnyOrderElementsOf(
              Stream.concat(sent.stream(), more.stream()).toList());
    }
  }

  @Test
  void untilEndWaitsForTheWholeGroupAndLeavesLaterRecords() {
    topic = CLUSTER.newTopic(1);
    List<String> sent = produce(0, 10);
    var gate = new Gate();
    try (Call slow = member("--max", "4").output(gate).start()) {
      gate.reached.join();
      try (Call idle = member("--until-end").start()) {
        until(() -> describe().get("members").size() == 2);
        List<String> later = produce(10, 15);
        gate.open.complete(null);

        slow.succeeds();
        assertThat((gate.toString(UTF_8) + idle.succeeds().out()).lines()).isEqualTo(sent);
        assertThat(member("--until-end").succeeds().out().lines()).isEqualTo(later);
      }
    } finally {
      gate.open.complete(null);
    }
  }

  @Test
  void aMemberWhoseOutputBlocksIsEvictedAndJoinsAgain() {
    topic = CLUSTER.newTopic(1);
    List<String> sent = produce(0, 3);
    var gate = new Gate();
    try (Call slow = member("--evict-after", "500ms").output(gate).start()) {
      gate.reached.join();
      assertThat(member("--until-end").succeeds().out().lines()).isEqualTo(sent);

      gate.open.complete(null);
      slow.awaitError("evicted");
      List<String> later = produce(3, 4);
      until(() -> gate.toString(UTF_8).lines().toList().containsAll(later));
    }
  }

  @Test
  void missedRecordsEndItUnlessTheyMayBeSkipped() {
    topic = CLUSTER.newTopic(1);
    produce(0, 10);
    member("--max", "2").succeeds();
    CLUSTER.gyre("topic", "trim", topic, "--before", "8", "--yes").succeeds();

    assertThat(CLUSTER.gyre("group", "describe", topic).succeeds().out())
        .contains("deleted before the group had them: 6");
    assertThat(member("--until-end").exits(1).err()).contains("6 records", "--skip-missed");
    Call skipping = member("--until-end", "--skip-missed").succeeds();
    assertThat(skipping.out()).isEqualTo("8\n9\n");
    assertThat(skipping.err()).contains("6 records");
  }

  @Test
  void untilEndEndsInAPartitionThatHasBeenEmptied() {
    topic = CLUSTER.newTopic(1);
    produce(0, 10);
    member("--max", "2").succeeds();
    CLUSTER.gyre("topic", "trim", topic, "--before", "latest", "--yes").succeeds();

    assertThat(CLUSTER.read(topic)).isEmpty();
    assertThat(member("--until-end", "--skip-missed").succeeds().out()).isEmpty();
    assertThat(member("--until-end").succeeds().err()).isEmpty();
  }

  @Test
  void aGroupChoosesThePartitions() {
    topic = "any";
    assertThat(member("--partition", "0").exits(2).err()).contains("--partition cannot go");
  }

  private Call member(String... options) {
    return CLUSTER.gyre(
        Stream.concat(Stream.of("consume", topic, "--group", topic), Stream.of(options))
            .toArray(String[]::new));
  }

  private JsonNode describe() throws IOException {
    return CLUSTER.gyre("group", "describe", topic, "--json").succeeds().json();
  }

  /** Each number is a record's key and value. */
  private List<String> produce(int from, int to) {
    List<String> values = IntStream.range(from, to).mapToObj(String::valueOf).toList();
    CLUSTER
        .gyre("produce", topic, "--key-separator", ":")
        .input(String.join("\n", values.stream().map(value -> value + ":" + value).toList()))
        .succeeds();
    return values;
  }

  private static void until(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(20)).atMost(Duration.ofMinutes(1)).until(condition);
  }
}
