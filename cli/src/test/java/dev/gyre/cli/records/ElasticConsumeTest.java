package dev.gyre.cli.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.cli.Call;
import dev.gyre.cli.DevCluster;
import dev.gyre.client.Admin;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Reading a topic whose numbers from 0 to 119 lie in several generations, under ten keys. */
class ElasticConsumeTest {
  @RegisterExtension static final DevCluster CLUSTER = new DevCluster();

  private static final String TOPIC = "generations";

  private final String group = UUID.randomUUID().toString();

  @BeforeAll
  static void grow() {
    try (Admin admin = Admin.connect(CLUSTER.servers())) {
      admin.createTopic(TOPIC, 1, 3, Map.of("elastic", "true"));
      produce(TOPIC, 0, 40);
      admin.splitPartition(TOPIC, 0);
      // Partition 1 stays empty.
      admin.splitPartition(TOPIC, 1);
      produce(TOPIC, 40, 80);
      admin.mergePartitions(TOPIC, 4, 2);
      produce(TOPIC, 80, 120);
    }
  }

  @Test
  void untilEndReadsEveryGenerationAlone() {
    assertAllFrom(0, CLUSTER.read(TOPIC));
    assertAllFrom(30, CLUSTER.read(TOPIC, "--from", "30"));
    assertThat(CLUSTER.read(TOPIC, "--from", "latest")).isEmpty();
  }

  @Test
  void aGroupGoesOnFromAParentsEndAndItsLagCoversTheChildren() {
    String first = CLUSTER.gyre("consume", TOPIC, "--group", group, "--max", "39").succeeds().out();
    assertThat(describe()).contains("Lag: 81.").containsPattern(TOPIC + " +5 .*\\(waiting\\)");
    first += CLUSTER.gyre("consume", TOPIC, "--group", group, "--max", "1").succeeds().out();
    assertThat(describe()).contains("Lag: 80.").containsPattern(TOPIC + " +0 .*\\(finished\\)");

    assertAllFrom(0, first + CLUSTER.read(TOPIC, "--group", group));
    assertThat(describe()).contains("Lag: 0.").doesNotContain("waiting");
  }

  @Test
  void twoMembersBothStopAtTheEnds() {
    try (Call one = CLUSTER.gyre("consume", TOPIC, "--group", group, "--until-end").start();
        Call other = CLUSTER.gyre("consume", TOPIC, "--group", group, "--until-end").start()) {
      assertThat(numbers(one.succeeds().out() + other.succeeds().out()))
          .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 120).boxed().toList());
    }
  }

  @Test
  void seekingIntoAParentResetsItsDescendants() {
    CLUSTER.gyre("group", "seek", group, "--topic", TOPIC, "--to", "latest").succeeds();
    assertThat(CLUSTER.read(TOPIC, "--group", group)).isEmpty();

    Call seek =
        CLUSTER.gyre("group", "seek", group, "--topic", TOPIC, "--to", "35", "--partition", "0");
    assertThat(seek.succeeds().out()).containsPattern(TOPIC + " +5 +[1-9]\\d* +0");
    assertAllFrom(35, CLUSTER.read(TOPIC, "--group", group));
  }

  @Test
  void aSplitAfterTheStartDoesNotMoveTheEnds() {
    try (Admin admin = Admin.connect(CLUSTER.servers())) {
      admin.createTopic(group, 1, 3, Map.of("elastic", "true"));
      produce(group, 0, 10);
      var output = new GroupConsumeTest.Gate();
      try (Call member =
          CLUSTER.gyre("consume", group, "--group", group, "--until-end").output(output).start()) {
        try {
          output.reached.orTimeout(1, TimeUnit.MINUTES).join();
          produce(group, 10, 110);
          admin.splitPartition(group, 0);
          produce(group, 110, 120);
        } finally {
          output.open.complete(null);
        }
        member.succeeds();
      }
      assertThat(output.toString(UTF_8)).hasLineCount(10);
      assertAllFrom(10, CLUSTER.read(group, "--group", group));
    }
  }

  @Test
  void namedPartitionsEndAtTheirSealsAndSayWhereTheyContinue() {
    Call call = CLUSTER.gyre("consume", TOPIC, "--partition", "0,4").succeeds();
    assertThat(numbers(call.out()))
        .startsWith(IntStream.range(0, 40).boxed().toArray(Integer[]::new));
    assertThat(call.err().lines())
        .containsExactlyInAnyOrder(
            TOPIC + "/0 is sealed, and continues as partitions 1 and 2.",
            TOPIC + "/4 is sealed, and continues as partition 5.");
  }

  @Test
  void aNamedPartitionThatIsSealedLaterEndsTheCommandOnlyWithTheOthers() {
    try (Admin admin = Admin.connect(CLUSTER.servers())) {
      admin.createTopic(group, 2, 3, Map.of("elastic", "true"));
      produce(group, 0, 10);
      try (Call call = CLUSTER.gyre("consume", group, "--partition", "0,1").start()) {
        call.awaitOutput("9");
        admin.splitPartition(group, 0);
        call.awaitError("/0 is sealed, and continues as partitions 2 and 3.");
        admin.splitPartition(group, 1);
        assertThat(call.succeeds().err()).contains("/1 is sealed");
        assertThat(call.out()).hasLineCount(10);
      }
    }
  }

  private String describe() {
    return CLUSTER.gyre("group", "describe", group).succeeds().out();
  }

  private static void produce(String topic, int from, int to) {
    CLUSTER
        .gyre("produce", topic, "--format", "json")
        .input(
            IntStream.range(from, to)
                .mapToObj(i -> "{\"key\":\"key-%d\",\"value\":\"%d\"}\n".formatted(i % 10, i))
                .collect(Collectors.joining()))
        .succeeds();
  }

  private static List<Integer> numbers(String output) {
    return output.lines().map(Integer::valueOf).toList();
  }

  private static void assertAllFrom(int first, String output) {
    assertThat(numbers(output).stream().collect(Collectors.groupingBy(number -> number % 10)))
        .isEqualTo(
            IntStream.range(first, 120)
                .boxed()
                .collect(Collectors.groupingBy(number -> number % 10)));
  }
}
