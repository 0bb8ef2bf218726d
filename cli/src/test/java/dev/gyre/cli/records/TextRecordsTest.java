package dev.gyre.cli.records;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.cli.Call;
import dev.gyre.cli.DevCluster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextRecordsTest {
  @RegisterExtension static final DevCluster CLUSTER = new DevCluster();

  @Test
  void bytesComeBackAsTheyWent() {
    String topic = CLUSTER.newTopic(1);

    Call produce =
        CLUSTER
            .gyre("produce", topic)
            .input("caf\u00e9\0\u00ff\r\n\n a\rb \nlast".getBytes(ISO_8859_1))
            .succeeds();

    assertThat(produce.out()).isEmpty();
    assertThat(produce.err()).contains("Stored 4 records");
    assertThat(CLUSTER.gyre("consume", topic, "--until-end").succeeds().bytes())
        .isEqualTo("caf\u00e9\0\u00ff\n\n a\rb \nlast\n".getBytes(ISO_8859_1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "lz4", "zstd", "gzip", "snappy"})
  void aFileComesBackWithEachKeyInOrder(String compression, @TempDir Path directory)
      throws IOException {
    String topic = CLUSTER.newTopic(6);
    String text =
        IntStream.range(0, 30_000)
            .mapToObj(i -> "k" + i % 50 + "\tline\t" + i + "\n")
            .collect(joining());
    Path file = Files.writeString(directory.resolve("in put"), text);

    CLUSTER
        .gyre(
            "produce",
            topic,
            "--file",
            file.toString(),
            "--key-separator",
            "\\t",
            "--compression",
            compression)
        .succeeds();

    assertThat(byKey(CLUSTER.read(topic, "--key-separator", "\t"))).isEqualTo(byKey(text));
  }

  @Test
  void theFirstSeparatorSplitsALineAndALineWithoutOneStops() {
    String topic = CLUSTER.newTopic(1);

    Call produce =
        CLUSTER
            .gyre("produce", topic, "--key-separator", "→")
            .input("a→b→c\n→no key\n\nd→\nplain\ne→f\n")
            .exits(1);

    assertThat(produce.err())
        .contains("Line 5: It has no key separator", "Lines 1 to 4 are stored, and no others.");
    assertThat(CLUSTER.read(topic, "--key-separator", "\\x3d")).isEqualTo("a=b→c\n=no key\n\nd=\n");
  }

  @Test
  void aLineOverTheLimitStopsAndSaysWhatIsStored() {
    String topic = CLUSTER.newTopic(1);

    Call produce =
        CLUSTER
            .gyre("produce", topic)
            .input("a\nb\n" + "x".repeat((1 << 20) + 1) + "\nc\n")
            .exits(1);

    assertThat(produce.err())
        .contains("Line 3", "max-record-size", "Lines 1 to 2 are stored, and no others.");
    assertThat(CLUSTER.read(topic)).isEqualTo("a\nb\n");
  }

  @Test
  void anUnknownTopicIsAnErrorEvenWithoutInput() {
    assertThat(CLUSTER.gyre("produce", "unknown").exits(1).err()).contains("no topic unknown");
    assertThat(CLUSTER.gyre("consume", "unknown").exits(1).err()).contains("no topic unknown");
  }

  @Test
  void aSlowWritersLinesArriveAtOnceAndAStopDropsOnlyTheUnfinishedOne() throws IOException {
    String topic = CLUSTER.newTopic(1);
    Pipe pipe = Pipe.open();
    try (OutputStream writer = Channels.newOutputStream(pipe.sink());
        Call produce =
            CLUSTER.gyre("produce", topic).input(Channels.newInputStream(pipe.source())).start();
        Call consume = CLUSTER.gyre("consume", topic)) {
      writer.write("one\n".getBytes(UTF_8));
      consume.awaitOutput("one\n");
      writer.write("two\nthr".getBytes(UTF_8));
      consume.awaitOutput("two\n");

      assertThat(produce.stop().exits(1).err()).contains("Lines 1 to 2 are stored, and no others.");
      consume.stop().succeeds();
    }
    assertThat(CLUSTER.read(topic)).isEqualTo("one\ntwo\n");
  }

  @Test
  void aFailedSendEndsProduceWhileItWaitsForInput() throws IOException {
    String topic = CLUSTER.newTopic(1);
    Pipe pipe = Pipe.open();
    try (OutputStream writer = Channels.newOutputStream(pipe.sink());
        Call produce =
            CLUSTER.gyre("produce", topic).input(Channels.newInputStream(pipe.source())).start()) {
      writer.write("one\n".getBytes(UTF_8));
      CLUSTER.gyre("consume", topic, "--max", "1").succeeds();
      CLUSTER.gyre("topic", "delete", topic, "--yes").succeeds();
      writer.write("two\n".getBytes(UTF_8));

      assertThat(produce.exits(1).err()).contains("Line 2", "deleted");
    }
  }

  @Test
  void aReaderThatLeavesIsNoFailureButAFullDiskIs() throws IOException {
    String topic = CLUSTER.newTopic(1);
    CLUSTER.gyre("produce", topic).input("a\n").succeeds();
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
      assertThat(CLUSTER.gyre("consume", topic).output(closed).succeeds().err()).isEmpty();
    }
    assertThat(CLUSTER.gyre("consume", topic).output(full).exits(1).err())
        .contains("No space left");
  }

  @Test
  void untilEndPrintsNothingThatArrivesAfterItStarted() {
    String topic = CLUSTER.newTopic(2);
    // More than a consumer's buffers hold, so that the later records are there to be fetched.
    String text = ("x".repeat(999) + "\n").repeat(12_000);
    CLUSTER.gyre("produce", topic).input(text).succeeds();
    var out =
        new ByteArrayOutputStream() {
          @Override
          public void write(byte[] bytes, int offset, int length) {
            if (size() == 0) {
              CLUSTER.gyre("produce", topic).input("late\n".repeat(10_000)).succeeds();
            }
            super.write(bytes, offset, length);
          }
        };

    CLUSTER.gyre("consume", topic, "--until-end").output(out).succeeds();

    assertThat(out.size()).isEqualTo(text.length());
  }

  @Test
  void fromMaxAndPartitionChooseWhatIsPrinted() {
    String topic = CLUSTER.newTopic(1);
    CLUSTER.gyre("produce", topic).input("a\nb\nc\nd\n").succeeds();

    assertThat(
            CLUSTER
                .gyre("consume", topic, "--partition", "0", "--from", "1", "--max", "2")
                .succeeds()
                .out())
        .isEqualTo("b\nc\n");
    assertThat(CLUSTER.read(topic, "--from", "latest")).isEmpty();
    assertThat(CLUSTER.read(topic, "--from", "1h")).hasLineCount(4);
    assertThat(CLUSTER.read(topic, "--from", "1900-01-01")).hasLineCount(4);
    assertThat(CLUSTER.read(topic, "--max", "0")).isEmpty();
    assertThat(CLUSTER.gyre("consume", topic, "--from", "9").exits(1).err()).contains("9");
    assertThat(CLUSTER.gyre("consume", topic, "--partition", "5").exits(1).err()).contains("5");
  }

  private static Map<String, List<String>> byKey(String text) {
    return text.lines().collect(groupingBy(line -> line.substring(0, line.indexOf('\t'))));
  }
}
