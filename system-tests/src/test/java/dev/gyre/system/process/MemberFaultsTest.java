package dev.gyre.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gyre.client.Admin;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.RingChange;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Members that are processes come and go under {@link Traffic}, while brokers die and partitions
 * move.
 */
@Tag("long")
class MemberFaultsTest {
  private static final String TOPIC = "shared";
  private static final String GROUP = "readers";

  private final List<Child> members = new ArrayList<>();
  private Rig rig;
  private Cluster cluster;
  private Admin admin;
  private Traffic traffic;

  @BeforeEach
  void startCluster(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) {
    rig = new Rig(directory, 3);
    cluster = rig.cluster;
    admin = rig.admin;
    admin.alterSettings(Map.of("settle-time", "0s"));
    traffic = new Traffic(cluster, TOPIC, 3);
  }

  @AfterEach
  void stop() {
    try (Rig _rig = rig) {
      traffic.close();
    }
  }

  @Test
  void membersThatJoinAndLeaveHandleEachRecordOnceWhateverTheBrokersDo() throws Exception {
    Child first = join();
    Child second = join();
    killAndRestartCoordinator(this::join);
    cluster.add(List.of(4));
    leave(first);
    join();
    killAndRestartCoordinator(() -> leave(second));
    admin.rebalance(new RingChange(List.of(coordinator()), List.of(), Map.of()));
    join();
    Patience.await("the drain").until(() -> admin.rebalanceStatus().isDone());

    assertThat(finish())
        .allSatisfy((record, handlers) -> assertThat(handlers).as(record).hasSize(1));
  }

  @Test
  void onlyWhatAFrozenOrKilledMemberHadIsHandledAgainAndNothingIsSkipped() throws Exception {
    Child frozen = join();
    Child killed = join();
    join();
    cluster.add(List.of(4));

    rig.terminal.signal("KILL", List.of(killed));
    awaitMembers(2);
    rig.terminal.signal("STOP", List.of(frozen));
    try {
      killAndRestartCoordinator(() -> awaitMembers(1));
    } finally {
      rig.terminal.signal("CONT", List.of(frozen));
    }
    awaitMembers(2);
    awaitRecords(frozen);

    assertThat(finish())
        .allSatisfy(
            (record, handlers) ->
                assertThat(handlers.size())
                    .as(record)
                    .isLessThanOrEqualTo(
                        1 + (int) Stream.of(frozen, killed).filter(handlers::contains).count()));
  }

  private Child join() {
    Child member = rig.terminal.gyre("consume", TOPIC, "--group", GROUP, "--format", "json");
    members.add(member);
    awaitRecords(member);
    return member;
  }

  private static void leave(Child member) {
    member.process().destroy();
    Patience.await("a member's exit").until(() -> !member.process().isAlive());
  }

  private static void awaitRecords(Child member) {
    long before = member.outFile().toFile().length();
    Patience.await("records from " + member.errFile())
        .until(() -> member.outFile().toFile().length() > before);
  }

  private void awaitMembers(int count) {
    Patience.await(count + " members")
        .until(() -> admin.describeGroup(GROUP).members().size() == count);
  }

  private int coordinator() {
    return Patience.await("a coordinator")
        .until(
            () ->
                admin
                    .describeTopic(Groups.TOPIC)
                    .partitions()
                    .get(Groups.partitionOf(GROUP))
                    .leader(),
            leader -> leader >= 0);
  }

  private void killAndRestartCoordinator(Runnable meanwhile) {
    int coordinator = coordinator();
    cluster.kill(coordinator);
    meanwhile.run();
    cluster.start(coordinator);
    Patience.await("health").until(() -> admin.health().isHealthy());
  }

  /**
   * Lets the group catch up, and checks that it has handled every record. Returns who handled each.
   */
  private Map<String, List<Child>> finish() throws Exception {
    traffic.stop();
    Patience.await("no lag")
        .until(
            () ->
                admin.describeGroup(GROUP).partitions().stream()
                    .allMatch(partition -> partition.lag() == 0));
    members.forEach(MemberFaultsTest::leave);

    var json = new ObjectMapper();
    var handlers = new HashMap<String, List<Child>>();
    for (Child member : members) {
      // A killed member's last line may be cut short, and is then not committed.
      for (String line : member.out().lines().filter(text -> text.endsWith("}")).toList()) {
        var record = json.readTree(line);
        handlers
            .computeIfAbsent(
                record.get("partition") + "@" + record.get("offset"), unused -> new ArrayList<>())
            .add(member);
      }
    }
    assertThat(handlers)
        .hasSize(
            (int)
                admin.describeTopic(TOPIC).partitions().stream()
                    .mapToLong(partition -> partition.endOffset())
                    .sum());
    return handlers;
  }
}
