package dev.gyre.system.process;

import static dev.gyre.system.clients.MoveWatch.drain;
import static dev.gyre.system.clients.MoveWatch.targets;
import static dev.gyre.system.clients.MoveWatch.undrain;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Admin;
import dev.gyre.client.Move;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.system.clients.MoveWatch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Partitions move between processes under {@link Traffic}. Each test starts with three brokers. */
@Tag("long")
class RebalanceTest {
  private static final String TOPIC = "moving";

  /** With a backlog of some seconds, a move at this throttle outlasts any test. */
  private static final String CRAWL = "1KB";

  /** Far above the target, which the benchmark judges, so that a busy machine stays below it. */
  private static final Duration LONGEST_STALL = Duration.ofSeconds(15);

  private Rig rig;
  private Cluster cluster;
  private Admin admin;
  private MoveWatch watch;
  private Traffic traffic;

  @BeforeEach
  void startCluster(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) {
    rig = new Rig(directory, 3);
    cluster = rig.cluster;
    admin = rig.admin;
    watch = new MoveWatch(admin, cluster::data);
  }

  @AfterEach
  void checkHistory() throws Exception {
    try (Rig _rig = rig;
        Traffic finished = traffic) {
      finished.verify();
      watch.assertFilesOnlyWhereHeld(TOPIC, cluster.ids());
    }
  }

  @Test
  void growingToFourAndSixAndDrainingBackMovesOnlyTheShareThatHasToMove() throws IOException {
    startTraffic(3);
    traffic.takeLongestStall();

    // Of 18 replicas, the fourth broker is due 4.5 and each of six is due 3.
    assertThat(stage(() -> add(4), List.of(1, 2, 3, 4))).hasSize(4).containsOnly(4);
    assertThat(stage(() -> addTogether(5, 6), List.of(1, 2, 3, 4, 5, 6)))
        .hasSize(6)
        .containsOnly(5, 6);
    assertThat(stage(() -> admin.rebalance(drain(4, 5, 6)), List.of(1, 2, 3)))
        .hasSize(9)
        .containsOnly(1, 2, 3);

    assertThat(admin.ring().drained()).containsExactlyInAnyOrder(4, 5, 6);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 1})
  void movesOutliveTheirControllerSourceAndTarget(int replicas) {
    startTraffic(replicas);
    admin.alterSettings(Map.of("throttle", CRAWL, "settle-time", "0s"));
    add(4);

    killAndRestart(move -> traffic.roles().controller());
    killAndRestart(this::source);
    killAndRestart(Move::to);

    admin.alterSettings(Map.of("throttle", "unlimited"));
    watch.awaitBalancedOver(List.of(1, 2, 3, 4));
  }

  @Test
  void movesGoOnWhileTheirSourceStaysDead() {
    startTraffic(3);
    admin.alterSettings(Map.of("throttle", CRAWL, "settle-time", "0s"));
    add(4);
    Move move = watch.awaitHalfWay();
    int source = source(move);

    cluster.kill(source);
    admin.alterSettings(Map.of("throttle", "unlimited"));

    Patience.await("a whole copy on the target")
        .until(() -> traffic.roles().partitions().get(move.partition()).inSync().contains(4));
    cluster.start(source);
    watch.awaitBalancedOver(List.of(1, 2, 3, 4));
  }

  @Test
  void aFrozenControllerThatWakesAfterTheMovesUndoesNothing() {
    startTraffic(2);
    int controller = traffic.roles().controller();
    int leaver = cluster.othersThan(controller).get(0);
    admin.rebalance(drain(leaver), CRAWL);
    watch.awaitHalfWay();

    rig.terminal.signal("STOP", List.of(cluster.broker(controller)));
    try {
      traffic.roles().awaitExpiry(controller);
      Patience.await("another controller").until(() -> traffic.roles().controller() != controller);
      admin.rebalance(undrain(leaver), "unlimited");
      watch.await(status -> !status.planning());
    } finally {
      rig.terminal.signal("CONT", List.of(cluster.broker(controller)));
    }

    watch.awaitBalancedOver(List.of(1, 2, 3));
  }

  @Test
  void movesOutliveTheCommandThatOrderedThem() {
    startTraffic(1);
    Child command = rig.terminal.gyre("rebalance", "--drain", 3, "--throttle", CRAWL);
    watch.awaitHalfWay();

    rig.terminal.signal("KILL", List.of(command));
    command.exitsWith(128 + 9);

    assertThat(admin.rebalanceStatus().moves()).extracting(Move::from).containsExactly(3, 3);
    admin.rebalance(RingChange.NONE, "unlimited");
    watch.awaitBalancedOver(List.of(1, 2));
  }

  private void startTraffic(int replicas) {
    traffic = new Traffic(cluster, TOPIC, replicas);
    Patience.await("a backlog")
        .until(
            () ->
                admin.describeTopic(TOPIC).partitions().stream()
                    .allMatch(partition -> partition.bytes() > 300_000));
  }

  private void add(Integer... ids) {
    cluster.add(List.of(ids));
    List.of(ids).forEach(traffic::startObserver);
  }

  /** However far apart they become ready, they make one plan. */
  private void addTogether(Integer... ids) {
    admin.alterSettings(Map.of("settle-time", "1h"));
    add(ids);
    admin.alterSettings(Map.of("settle-time", "1s"));
  }

  /** Returns the broker of each replica that the change has made. */
  private List<Integer> stage(Runnable change, List<Integer> members) throws IOException {
    Map<Integer, List<Integer>> before = watch.replicas(TOPIC);
    change.run();
    watch.awaitBalancedOver(members);
    traffic.awaitRecovery();

    Duration stall = traffic.takeLongestStall();
    System.out.printf(
        "On the way to brokers %s, the longest stall was %d ms.%n", members, stall.toMillis());
    assertThat(stall).isLessThan(LONGEST_STALL);
    watch.assertFilesOnlyWhereHeld(TOPIC, cluster.ids());
    return targets(before, watch.replicas(TOPIC));
  }

  /** Expects that a copy is under way before, and that it grows afterwards. */
  private void killAndRestart(ToIntFunction<Move> victim) {
    int id = victim.applyAsInt(watch.awaitHalfWay());
    cluster.kill(id);
    cluster.start(id);
    traffic.awaitProgress();
    long copied = copied();
    Patience.await("more to be copied").until(() -> copied() > copied);
  }

  private int source(Move move) {
    return traffic.roles().partitions().get(move.partition()).leader();
  }

  private long copied() {
    return watch
        .await(status -> status.moves().stream().allMatch(move -> move.copied() >= 0))
        .moves()
        .stream()
        .mapToLong(Move::copied)
        .sum();
  }
}
