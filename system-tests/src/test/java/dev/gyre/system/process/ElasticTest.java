package dev.gyre.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.TopicDescription;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Elastic topics on brokers that are processes. */
@Tag("long")
class ElasticTest {
  private static final String TOPIC = "elastic";
  private static final int RANGES = 16;

  /**
   * Sixteen even ranges cannot put less than 1.125 times the mean on one of six brokers, which
   * leaves no room for noise.
   */
  private static final int ZIPF_RANGES = 24;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  private Path directory;

  @Test
  void oneBecomesSixteenAndOneAgainUnderAGroupOfThreeWhileABrokerIsKilledEachWay()
      throws Exception {
    try (var rig = new Rig(directory, 3);
        var traffic = new Traffic(rig.cluster, TOPIC, 1, 3, Map.of("elastic", "true"))) {
      IntStream.range(0, 3).forEach(member -> traffic.startMember());
      Patience.await("three members")
          .ignoreExceptions()
          .until(() -> rig.admin.describeGroup("readers").members().size() == 3);

      var leaves = new ArrayDeque<>(List.of(0));
      while (leaves.size() < RANGES) {
        int parent = leaves.remove();
        leaves.addAll(
            reshape(
                rig, traffic, parent, parent == 5, () -> rig.admin.splitPartition(TOPIC, parent)));
      }
      assertThat(traffic.roles().lineage().leaves()).hasSize(RANGES);

      while (leaves.size() > 1) {
        int lower = leaves.remove();
        int upper = leaves.remove();
        leaves.add(
            reshape(
                rig,
                traffic,
                lower,
                leaves.size() == 7,
                () -> rig.admin.mergePartitions(TOPIC, lower, upper)));
      }
      assertThat(traffic.roles().lineage().leaves()).containsExactly(leaves.remove());
      traffic.verify();
    }
  }

  @Test
  void zipfTrafficSplitsByItselfAndIsEvenedOutOverSixBrokers() {
    try (var rig = new Rig(directory, 6)) {
      rig.admin.createTopic(
          TOPIC,
          1,
          3,
          Map.of(
              "elastic",
              "true",
              "max-partitions",
              "" + ZIPF_RANGES,
              "split-above",
              "16KB",
              "merge-below",
              "1KB",
              "sustained-for",
              "1s",
              "cool-down",
              "2s"));
      try (var roles = new Roles(rig.cluster, TOPIC);
          var load = new ZipfLoad(rig.cluster.servers(), TOPIC)) {
        Patience.await("the splits")
            .until(roles::lineage, lineage -> lineage.ends().size() == ZIPF_RANGES - 1);
        double before = busiestOverMean(rig);
        assertThat(rig.terminal.gyre("topic", "hot", TOPIC).succeeds().out())
            .contains(ZipfLoad.key(1));

        rig.terminal.gyre("rebalance", "--by-load").succeeds();
        roles.awaitSettled();
        double after = busiestOverMean(rig);

        System.out.printf(
            "The busiest broker led %.2f times the mean traffic before, and %.2f after.%n",
            before, after);
        assertThat(after).isLessThanOrEqualTo(1.15);
        assertThat(roles.lineage().leaves()).hasSize(ZIPF_RANGES);
      }
    }
  }

  /**
   * With {@code kill}, the parent's leader dies once the order is stored, and stays dead until it
   * is carried out.
   */
  private static <T> T reshape(
      Rig rig, Traffic traffic, int parent, boolean kill, Supplier<T> order) {
    Roles roles = traffic.roles();
    if (!kill) {
      T children = order.get();
      traffic.awaitProgress();
      return children;
    }
    int victim = roles.partitions().get(parent).leader();
    int reshapes = roles.reshapeCount();

    CompletableFuture<T> children = CompletableFuture.supplyAsync(order);
    Patience.await("the order")
        .pollInterval(Duration.ofMillis(1))
        .until(() -> roles.reshapeCount() > reshapes);
    rig.cluster.kill(victim);
    Patience.await("the seal").until(() -> roles.lineage().isSealed(parent));
    traffic.awaitProgress();
    rig.cluster.start(victim);
    traffic.awaitRecovery();
    return children.join();
  }

  /**
   * From the growth of the logs over the next 100,000 records, and not from the brokers' own
   * estimates.
   */
  private static double busiestOverMean(Rig rig) {
    var start = rig.admin.describeTopic(TOPIC).partitions();
    ToLongFunction<TopicDescription.Partition> growth =
        partition -> partition.endOffset() - start.get(partition.id()).endOffset();
    var end =
        Patience.await("more records")
            .pollInterval(Duration.ofSeconds(1))
            .until(
                () -> rig.admin.describeTopic(TOPIC).partitions(),
                all -> all.stream().mapToLong(growth).sum() >= 100_000);
    Map<Integer, Long> byLeader =
        end.stream()
            .collect(
                Collectors.groupingBy(
                    TopicDescription.Partition::leader, Collectors.summingLong(growth)));
    double mean = (double) end.stream().mapToLong(growth).sum() / rig.cluster.ids().size();
    return Collections.max(byLeader.values()) / mean;
  }
}
