package dev.gyre.cli.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gyre.cli.Call;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three brokers, and a topic of two replicas that takes minutes to move at the least throttle. */
class RebalanceCommandTest {
  private static final String RECORDS = ("x".repeat(999) + "\n").repeat(12_000);
  private static final String SLOW_DRAIN = "rebalance --drain 3 --throttle 1KB";

  @TempDir static Path data;
  private static Call dev;

  @BeforeAll
  static void startCluster() {
    dev = Call.gyre("dev", "--data", data.toString(), "--port", "0");
    gyre("topic create t --partitions 3 --replicas 2").succeeds();
    gyre("produce t --compression none").input(RECORDS).succeeds();
  }

  @AfterEach
  void balanceAgain() {
    gyre("rebalance --undrain 3 --weight 3=1 --throttle unlimited").succeeds();
    gyre("rebalance --resume").succeeds();
  }

  @AfterAll
  static void stopCluster() {
    dev.close();
  }

  @Test
  void aDrainDoesWhatItsDryRunSaidAndEndsSafeToStop() throws IOException {
    JsonNode before = gyre("ring --json").succeeds().json();
    JsonNode moves = gyre("rebalance --drain 3 --dry-run --json").succeeds().json().get("moves");

    assertThat(gyre("ring --json").succeeds().json()).isEqualTo(before);
    assertThat(moves.findValuesAsText("from")).containsExactly("3", "3");
    assertThat(moves).allMatch(move -> move.get("bytes").asLong() > 1_000_000);

    Call drain = gyre("rebalance --drain 3 --json").succeeds();

    assertThat(drain.out()).hasLineCount(1);
    assertThat(drain.json().get("moves")).isEqualTo(moves);
    assertThat(drain.err()).endsWith("Broker 3 is empty, off the ring and safe to stop.\n");
    assertThat(gyre("rebalance --drain 3").succeeds().err()).contains("safe to stop");
    assertThat(gyre("rebalance --drain 2").exits(2).err()).contains("would leave 1 broker");
    assertThat(gyre("consume t --until-end").succeeds().out().length()).isEqualTo(RECORDS.length());
  }

  @Test
  void movesOutliveTheCommandAndLeaveTheClusterHealthy() throws IOException {
    Call stopped = gyre(SLOW_DRAIN).awaitError("moves, ").stop().exits(1);

    assertThat(stopped.err()).contains("The moves go on").doesNotContain("safe to stop");
    JsonNode status = gyre("rebalance --status --json").succeeds().json();
    assertThat(status.get("moves")).hasSize(2);
    assertThat(status.get("throttle").asLong()).isEqualTo(1024);
    assertThat(gyre("health").succeeds().out()).hasLineCount(1);
    assertThat(gyre("ring").succeeds().out()).contains("Broker 3 is draining");
  }

  @Test
  void aCancelFailsTheWaitWhetherOrNotMovesWerePausedAlready() {
    for (int round = 0; round < 2; round++) {
      Call waiting = gyre(SLOW_DRAIN).awaitError("moves, ");

      assertThat(gyre("rebalance --cancel").succeeds().err())
          .contains("No moves are under way", "not safe to stop", "--resume");
      assertThat(waiting.exits(1).err()).contains("Someone has cancelled");
    }
    assertThat(gyre("health").succeeds().out()).contains("Automatic moves are paused");
  }

  @Test
  void aNewReplicaCountWaitsForItsOwnTopicOnly() throws IOException {
    gyre("rebalance --weight 3=0.01 --throttle 1KB --no-wait").succeeds();
    gyre("topic create other --partitions 2 --replicas 1").succeeds();

    for (int count : List.of(3, 2)) {
      gyre("topic alter other --replicas " + count).succeeds();
      assertThat(gyre("topic describe other --json").succeeds().json().findValues("replicas"))
          .hasSize(2)
          .allMatch(replicas -> replicas.size() == count);
    }
    assertThat(gyre("rebalance --status --json").succeeds().json().findValuesAsText("topic"))
        .contains("t");
    gyre("topic delete other --yes").succeeds();
  }

  @Test
  void aReaderThatLeavesDoesNotStopADrain() throws IOException {
    Pipe pipe = Pipe.open();
    pipe.source().close();
    try (OutputStream broken = Channels.newOutputStream(pipe.sink())) {
      assertThat(gyre("rebalance --drain 3").output(broken).succeeds().err())
          .contains("safe to stop");
    }
  }

  private static Call gyre(String line) {
    return Call.gyre((line + " --server " + dev.awaitReady()).split(" "));
  }
}
