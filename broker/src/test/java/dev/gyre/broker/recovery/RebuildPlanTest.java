package dev.gyre.broker.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.Witness;
import dev.gyre.broker.store.Identity;
import dev.gyre.broker.store.Inventory;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.ring.Member;
import dev.gyre.ring.Reshape;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.ChangesNode;
import dev.gyre.zookeeper.DropNode;
import dev.gyre.zookeeper.FormatVersion;
import dev.gyre.zookeeper.HistoryNode;
import dev.gyre.zookeeper.IdentityNode;
import dev.gyre.zookeeper.KeptNode;
import dev.gyre.zookeeper.Node;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Seal;
import dev.gyre.zookeeper.Seat;
import dev.gyre.zookeeper.SettingsNode;
import dev.gyre.zookeeper.Snapshot;
import dev.gyre.zookeeper.Stamp;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.UserNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What a rebuild makes of directories that disagree. The topic has one partition, on 1, 2 and 3.
 */
class RebuildPlanTest {
  private static final UUID CLUSTER = UUID.randomUUID();
  private static final UUID ID = UUID.randomUUID();
  private static final TopicNode TOPIC = topic(Map.of());
  private static final int REVISION = 10;

  private final Map<Integer, BindingNode> bindings =
      IntStream.rangeClosed(1, 4)
          .boxed()
          .collect(
              Collectors.toMap(
                  id -> id,
                  id -> BindingNode.first(id, UUID.randomUUID(), UUID.randomUUID(), "", 0)));

  @Test
  void theCopyThatReachedTheLatestEpochLeadsInAnEpochAboveAllThatWereSeen() {
    Snapshot state = state(1, TOPIC, partition(1, 2, 3));
    PartitionNode node =
        only(plan(
                report(1, state, copy(4, 900)),
                report(2, state, copy(5, 70)),
                report(3, state, copy(12, 300_000, 5, 70))))
            .node();

    assertThat(node.inSync()).extracting(Seat::broker).containsExactly(2, 3);
    assertThat(node.leaderEpoch()).isGreaterThan(300_000);
    assertThat(node.lossEpoch()).as("nothing committed may be truncated").isEqualTo(-1);
  }

  @Test
  void itStaysOfflineOnceAsManyAreMissingAsCouldAcknowledgeAlone() {
    Snapshot state = state(1, TOPIC, partition(1, 2, 3));
    assertThat(only(plan(report(1, state, copy(5, 9)), report(2, state, copy(5, 9)))).isWhole())
        .isTrue();
    assertThat(only(plan(report(1, state, copy(5, 9)))).lacking()).containsExactly(2, 3);

    Snapshot lone = state(1, TOPIC, partition(1, 2, 3).withInSync(List.of(new Seat(3, 0)), 2));
    assertThat(only(plan(report(1, lone, copy(5, 9)), report(2, lone, copy(5, 9)))).isWhole())
        .isFalse();
  }

  @Test
  void anOldCopyOfADirectoryOrAnotherDiskVouchesForNothing() {
    Snapshot old = state(1, TOPIC, partition(1, 2, 3));
    Report restored = report(2, old, copy(5, 3));
    bindings.compute(2, (id, last) -> last.after(last, null));
    Snapshot state = state(1, TOPIC, partition(1, 2, 3));
    bindings.put(3, BindingNode.first(3, UUID.randomUUID(), UUID.randomUUID(), "", 0));

    Rebuild plan = plan(report(1, state, copy(5, 3)), restored, report(3, Snapshot.EMPTY));
    assertThat(only(plan).lacking()).containsExactly(2, 3);
    assertThat(plan.warnings()).filteredOn(text -> text.contains("old copy")).hasSize(2);
  }

  @Test
  void withoutSyncsACrashCountsOnlyIfAReplicaIsMissing() {
    Snapshot state = state(1, TOPIC.with(Map.of(), true), partition(1, 2, 3));
    Report[] crashed =
        IntStream.rangeClosed(1, 3)
            .mapToObj(id -> report(id, state, copy(5, 9)))
            .toArray(Report[]::new);

    assertThat(only(plan(crashed)).isWhole()).isTrue();
    assertThat(only(plan(crashed[0], crashed[1])).isWhole()).isFalse();
  }

  @Test
  void aDropOrderThatIsOlderThanItsCopyIsVoid() {
    PartitionNode moved =
        partition(1, 2, 3).with(new Assignment(List.of(1, 2, 3), null, List.of(4)));
    Snapshot state = state(1, TOPIC, moved);
    Report one = report(1, state, copy(5, 9));
    Report two = report(2, state, copy(5, 9));
    Report three = report(3, state, copy(5, 9));

    assertThat(
            only(plan(one, two, three, report(4, state, copy(4, 5)))).node().assignment().retired())
        .containsExactly(4);
    PartitionNode node = only(plan(one, two, three, report(4, state, copy(99, 6, 6, 20)))).node();
    assertThat(node.assignment().retired()).isEmpty();
    assertThat(node.inSync()).extracting(Seat::broker).containsExactly(4);
  }

  @Test
  void aPartitionThatMayHaveMovedSinceEverySnapshotCountsEveryMissingBroker() {
    Snapshot state = state(1, TOPIC, partition(1, 2, 3));
    assertThat(
            only(plan(report(1, state, copy(99, 6, 6, 9)), report(2, state, copy(5, 9)))).lacking())
        .containsExactly(3, 4);
  }

  @Test
  void aSecondRunLeavesOfflineWhatTheFirstDid() {
    Snapshot state = state(1, TOPIC, partition(1, 2, 3));
    List<Report> reports =
        List.of(report(1, state, copy(99, 6, 6, 9)), report(2, state, copy(5, 9)));
    Snapshot rebuilt = state(1, TOPIC, only(new Rebuild(Snapshot.EMPTY, reports, Set.of())).node());

    Rebuild again = new Rebuild(rebuilt, reports, Set.of());

    assertThat(only(again).lacking()).containsExactly(3, 4);
    assertThat(again.isNeeded()).isFalse();
  }

  @Test
  void aParentIsSealedAlthoughNoSnapshotHasItsSeal() {
    TopicNode split = topic(Map.of("elastic", "true")).grownBy(new Reshape(List.of(0), 5));
    Snapshot state = state(1, split, partition(1, 2, 3));
    assertThat(only(plan(report(1, state, copy(5, 9)))).node().seal()).isEqualTo(Seal.ORDERED);
  }

  @Test
  void theLatestSettingsWinAndADeletedTopicStaysDeleted() {
    Report old =
        report(1, state(1, topic(Map.of("retention", "1h")), partition(1, 2, 3)), copy(5, 9));
    assertThat(plan(old, report(2, state(2, TOPIC))).topics()).containsExactly(TOPIC);

    var order = new DropNode(ID, List.of(new DropNode.Copy(1, bindings.get(1).directory())));
    Rebuild plan = plan(old, report(2, state(3, order)));
    assertThat(plan.topics()).isEmpty();
    assertThat(plan.nodes()).contains(order);
  }

  @Test
  void historiesThatHavePartedDeleteOnlyWhatBothWould() {
    Snapshot one =
        state(
            5,
            topic(Map.of("retention", "1h", "compact", "true")),
            new KeptNode(1, new Stamp(0, 5)));
    Snapshot other =
        state(
            3,
            topic(Map.of("compact", "true", "tombstone-retention", "9d")),
            new KeptNode(2, new Stamp(0, 3)));

    Rebuild plan = plan(report(1, one), report(2, other));
    assertThat(plan.topics().get(0).settings())
        .isEqualTo(Map.of("compact", "true", "tombstone-retention", "9d"));
    assertThat(plan.warnings()).anyMatch(text -> text.contains("two sets of settings"));
  }

  @Test
  void aDeletionThatOnlyTheOtherHistoryHasIsNamed() {
    Snapshot one = state(5, TOPIC, new KeptNode(1, new Stamp(0, 5)));
    Snapshot other =
        state(3, TOPIC.with(TopicNode.Stage.DELETED), new KeptNode(2, new Stamp(0, 3)));

    Rebuild plan = plan(report(1, one), report(2, other));

    assertThat(plan.topics()).containsExactly(TOPIC);
    assertThat(plan.warnings()).anyMatch(text -> text.contains("Topic orders was deleted"));
  }

  @Test
  void historiesThatHavePartedGrantOnlyWhatBothDo() {
    var read = new UserNode.Grant("READ", "TOPIC", "orders");
    var write = new UserNode.Grant("WRITE", "TOPIC", "orders");
    var alice = new UserNode("alice", ID, null, List.of(read, write), 1, 1);
    var bob = new UserNode("bob", ID, null, List.of(read), 1, 1);
    Snapshot backup = state(5, alice, bob, new KeptNode(1, new Stamp(0, 5)));
    Snapshot revoked = state(3, alice.withGrants(List.of(read)), new KeptNode(2, new Stamp(0, 3)));

    Rebuild plan = plan(report(1, backup), report(2, revoked));
    assertThat(plan.nodes()).contains(alice.withGrants(List.of(read)), bob.withGrants(List.of()));
    assertThat(plan.warnings()).anyMatch(text -> text.contains("/users/alice, /users/bob"));
  }

  @Test
  void recordsThatNoStateAccountsForAreLeftAloneUnlessTheyAreAdopted() {
    List<Report> reports =
        IntStream.rangeClosed(1, 4).mapToObj(id -> report(id, state(1), copy(5, 9))).toList();
    Rebuild left = new Rebuild(Snapshot.EMPTY, reports, Set.of());
    assertThat(left.topics()).isEmpty();
    assertThat(left.warnings()).singleElement().asString().contains("--adopt orders");

    Rebuild adopted = new Rebuild(Snapshot.EMPTY, reports, Set.of("orders"));
    assertThat(adopted.topics()).containsExactly(TOPIC.withReplicas(4));
    assertThat(only(adopted).isWhole()).isTrue();
    assertThatThrownBy(() -> new Rebuild(Snapshot.EMPTY, reports, Set.of("other")))
        .hasMessageContaining("no unclaimed records");
  }

  @Test
  @Tag("long")
  void theLargestStateMakesASmallReport(@TempDir Path root) throws IOException {
    var nodes = new ArrayList<Node>();
    for (int t = 0; t < 5; t++) {
      var topic =
          new TopicNode(
              UUID.randomUUID(), "t" + t, 10_000, 3, Map.of(), false, TopicNode.Stage.IN_USE);
      nodes.add(topic);
      List<Seat> seats = partition(1, 2, 3).inSync();
      IntStream.range(0, topic.partitions())
          .forEach(
              i ->
                  nodes.add(
                      PartitionNode.first(
                          topic.id(), i, List.of(1, 2, 3), bindings.get(1 + i % 3), seats, 2)));
    }
    Path file = root.resolve("report");
    report(1, state(1, nodes.toArray(Node[]::new))).write(file);

    assertThat(Files.size(file)).isLessThan(1 << 20);
    assertThat(plan(Report.read(file), report(2, state(0))).partitions())
        .hasSize(50_000)
        .allMatch(Rebuild.Partition::isWhole);
  }

  @Test
  void whatDoesNotBelongTogetherIsRefused() {
    Report one = report(1, state(1));
    Snapshot foreign = Snapshot.of(List.of(new Stored<>(new IdentityNode(UUID.randomUUID()), 0)));
    var newer = new SettingsNode(Map.of(FormatVersion.SETTING, "" + (FormatVersion.newest() + 1)));

    assertThatThrownBy(() -> new Rebuild(foreign, List.of(one), Set.of()))
        .hasMessageContaining("ZooKeeper holds cluster");
    assertThatThrownBy(() -> plan(one, one)).hasMessageContaining("named twice");
    assertThatThrownBy(() -> plan(report(1, Snapshot.EMPTY))).hasMessageContaining("has a copy");
    assertThatThrownBy(() -> plan(report(1, state(1, newer)))).hasMessageContaining("newer Gyre");
  }

  private static Rebuild plan(Report... reports) {
    return new Rebuild(Snapshot.EMPTY, List.of(reports), Set.of());
  }

  private static Rebuild.Partition only(Rebuild plan) {
    assertThat(plan.partitions()).hasSize(1);
    return plan.partitions().get(0);
  }

  private static TopicNode topic(Map<String, String> settings) {
    return new TopicNode(ID, "orders", 1, 3, settings, false, TopicNode.Stage.IN_USE);
  }

  private static PartitionNode partition(Integer... replicas) {
    List<Seat> seats = Stream.of(replicas).map(id -> new Seat(id, 0)).toList();
    return new PartitionNode(
        ID,
        0,
        REVISION,
        Assignment.of(List.of(replicas)),
        1,
        UUID.randomUUID(),
        5,
        seats,
        2,
        -1,
        null,
        null);
  }

  private static Inventory.Copy copy(int matchedEpoch, long end) {
    return copy(REVISION, 5, matchedEpoch, end);
  }

  private static Inventory.Copy copy(long seenRevision, int seenEpoch, int matchedEpoch, long end) {
    return new Inventory.Copy(
        new CopyName(0, "orders", new PartitionRef(ID, 0)),
        new Witness(seenRevision, seenEpoch, 0, matchedEpoch),
        end);
  }

  private Report report(int broker, Snapshot state, Inventory.Copy... copies) {
    var identity =
        new Identity(CLUSTER, broker, bindings.get(broker).directory(), FormatVersion.FIRST);
    return new Report(new Inventory(identity, null, List.of(copies)), state);
  }

  private Snapshot state(int changes, Node... more) {
    List<Member> members = bindings.keySet().stream().map(id -> new Member(id, "", 1)).toList();
    var nodes = new ArrayList<Node>(bindings.values());
    nodes.add(new HistoryNode(0, List.of()));
    nodes.add(new ChangesNode());
    nodes.add(RingNode.empty(1).with(members, List.of(), List.of()));
    nodes.add(new SettingsNode(Map.of()));
    nodes.addAll(List.of(more));
    return Snapshot.of(nodes.stream().<Stored<?>>map(node -> new Stored<>(node, changes)).toList());
  }
}
