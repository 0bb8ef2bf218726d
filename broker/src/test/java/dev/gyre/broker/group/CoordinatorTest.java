package dev.gyre.broker.group;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.CommitOffsets;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.DeleteGroup;
import dev.gyre.protocol.message.DescribeGroup;
import dev.gyre.protocol.message.FetchOffsets;
import dev.gyre.protocol.message.Heartbeat;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.LeaveGroup;
import dev.gyre.protocol.message.OffsetRange;
import dev.gyre.protocol.message.PartitionOffset;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.ReleasePartitions;
import dev.gyre.protocol.message.SetOffsets;
import dev.gyre.protocol.message.Share;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CoordinatorTest {
  private static final Catalog.Topic ORDERS =
      new Catalog.Topic("orders", new UUID(1, 1), Lineage.of(2));
  private static final PartitionRef FIRST = new PartitionRef(ORDERS.id(), 0);
  private static final Bookmark PROGRESS = new Bookmark(5, List.of(new OffsetRange(7, 9)));
  private static final Reshape SPLIT = Reshape.split(0, 1_000);
  private static final int SESSION_TICKS = 10;
  private static final int RELEASE_TICKS = 30;

  private final PretendLog log = new PretendLog();
  private final Client a = new Client();
  private final Client b = new Client();
  private Catalog catalog = Catalog.of(List.of(ORDERS));

  private Coordinator coordinator = takeOver();

  @Test
  void nothingIsSaidBeforeItIsCommitted() {
    CompletableFuture<Control> joined = a.send(a.joining());
    assertThat(joined).isNotDone();
    assertThat(a.share).isNull();

    settle();
    assertThat(joined).isCompleted();
    assertThat(a.kept()).hasSize(2);
    assertThat(a.send(new Heartbeat("g", a.id))).as("until the leader is confirmed").isNotDone();
  }

  @Test
  void aPartitionMovesOnlyOnceItIsReleasedAndTheOtherKeepsItsClaim() {
    a.join();
    List<Claim> all = a.kept();
    b.join();
    Claim moving = a.revoked().get(0);
    assertThat(b.kept()).isEmpty();

    a.ask(a.commit(moving, PROGRESS));
    a.ask(new ReleasePartitions("g", a.id, a.revoked()));

    assertThat(all).containsAll(a.kept());
    assertThat(b.kept()).extracting(Claim::partition).containsExactly(moving.partition());
    assertThat(bookmarkOf(moving.partition())).isEqualTo(PROGRESS);
    assertRefused(a, a.commit(moving, Bookmark.at(99)), ErrorCode.NOT_MEMBER);
  }

  @Test
  void aSuccessorHasTheSameMembersClaimsAndOffsets() {
    a.join();
    Share before = a.share;
    a.ask(a.commit(a.kept().get(0), PROGRESS));

    coordinator = takeOver();
    tick(SESSION_TICKS);
    assertRefused(a, new Heartbeat("g", a.id), ErrorCode.UNAVAILABLE);
    a.join();

    assertThat(a.share.topics()).isEqualTo(before.topics());
    assertThat(a.share.version()).isGreaterThan(before.version());
    assertThat(bookmarkOf(FIRST)).isEqualTo(PROGRESS);
  }

  @Test
  void aClosedConnectionEvictsAtOnceAndSilenceAfterTheSession() {
    a.join();
    b.join();
    coordinator.onClosed(a);
    settle();
    assertThat(b.kept()).hasSize(2);
    assertRefused(a, a.joining(), ErrorCode.NOT_MEMBER);

    tick(SESSION_TICKS);
    assertThat(describe().members()).hasSize(1);
    tick(1);
    assertThat(describe().members()).isEmpty();
  }

  @Test
  void aMemberThatKeepsARevokedPartitionIsEvictedDespiteItsHeartbeats() {
    a.join();
    b.join();
    for (int i = 0; i <= RELEASE_TICKS; i++) {
      assertThat(b.kept()).isEmpty();
      a.ask(new Heartbeat("g", a.id));
      b.ask(new Heartbeat("g", b.id));
      tick(1);
    }
    assertThat(b.kept()).hasSize(2);
  }

  @Test
  void whileTheLogTakesNoWritesNobodyIsEvictedAndTheBatchIsSentAgain() {
    a.join();
    CompletableFuture<Control> commit = a.send(a.commit(a.kept().get(0), PROGRESS));
    for (int i = 0; i < 3 * SESSION_TICKS; i++) {
      log.refuseLastBatch(new GyreException(ErrorCode.NOT_ENOUGH_REPLICAS, "Too few."));
      coordinator.onTick();
      coordinator.flush();
    }
    assertThatThrownBy(commit::join).hasMessageContaining("Too few.");

    settle();
    coordinator = takeOver();
    assertThat(describe().members()).hasSize(1);
    assertThat(bookmarkOf(FIRST)).isEqualTo(PROGRESS);
  }

  @Test
  void whatComesLateOnAnOldConnectionChangesNothing() {
    JoinGroup late = a.joining();
    a.join();

    assertRefused(b, late, ErrorCode.UNAVAILABLE);
    assertRefused(b, a.commit(a.kept().get(0), PROGRESS), ErrorCode.UNAVAILABLE);
    coordinator.onClosed(b);
    assertThat(describe().members()).hasSize(1);
  }

  @Test
  void aRecreatedTopicStartsAtZeroAndTheOldOneIsRevoked() {
    a.join();
    a.ask(a.commit(a.kept().get(0), PROGRESS));
    var again = new Catalog.Topic("orders", new UUID(2, 2), Lineage.of(1));
    coordinator.onTopics(Catalog.of(List.of(again)));
    settle();

    assertThat(a.revoked()).hasSize(2);
    assertThat(describe().topics())
        .containsExactly(
            new DescribeGroup.Topic(
                "orders", again.id(), List.of(new DescribeGroup.Partition(0, 0, 0, 0))));
  }

  @Test
  void anAddedPartitionStartsAtZeroThoughAMemberHeardOfItFirst() {
    var added = new PartitionRef(ORDERS.id(), 2);
    a.ask(new SetOffsets("g", List.of(new PartitionOffset(added, 9)), true));
    a.join();
    coordinator.onTopics(
        Catalog.of(List.of(new Catalog.Topic("orders", ORDERS.id(), Lineage.of(3)))));
    settle();

    assertThat(a.kept()).hasSize(3);
    assertThat(a.revoked()).isEmpty();
    assertThat(bookmarkOf(added)).isEqualTo(Bookmark.at(0));
  }

  @Test
  void seekingAndDeletingWaitForTheMembersToLeave() {
    var seek = new SetOffsets("g", List.of(new PartitionOffset(FIRST, 3)), false);
    a.join();
    assertRefused(b, seek, ErrorCode.GROUP_ACTIVE);
    assertRefused(b, new DeleteGroup("g"), ErrorCode.GROUP_ACTIVE);

    a.ask(new LeaveGroup("g", a.id));
    b.ask(seek);
    b.ask(new SetOffsets("g", List.of(new PartitionOffset(FIRST, 8)), true));
    assertThat(bookmarkOf(FIRST)).isEqualTo(Bookmark.at(3));

    b.ask(new DeleteGroup("g"));
    coordinator = takeOver();
    assertRefused(b, new DeleteGroup("g"), ErrorCode.UNKNOWN_GROUP);
  }

  @Test
  void badRequestsAreRefusedAndChangeNothing() {
    a.join();
    Claim claim = a.kept().get(0);
    assertRefused(a, a.commit(claim, Bookmark.at(-1)), ErrorCode.INVALID_REQUEST);
    assertRefused(
        a,
        a.commit(claim, new Bookmark(5, List.of(new OffsetRange(5, 6)))),
        ErrorCode.INVALID_REQUEST);
    assertRefused(a, new DescribeGroup("two\nlines"), ErrorCode.INVALID_REQUEST);
    assertRefused(
        a,
        new FetchOffsets("g", Collections.nCopies(Groups.MAX_PARTS + 1, FIRST)),
        ErrorCode.INVALID_REQUEST);
    assertRefused(
        a,
        new SetOffsets(
            "h", List.of(new PartitionOffset(new PartitionRef(ORDERS.id(), 2), 0)), false),
        ErrorCode.UNKNOWN_PARTITION);
    assertThat(bookmarkOf(FIRST)).isEqualTo(Bookmark.at(0));
  }

  @Test
  void aFullPartitionRefusesMoreOffsetsUntilThoseOfADeletedTopicMakeWay() {
    var wide = new Catalog.Topic("wide", new UUID(3, 3), Lineage.of(Groups.MAX_PARTS));
    catalog = Catalog.of(List.of(ORDERS, wide));
    coordinator = takeOver();
    List<PartitionOffset> offsets =
        IntStream.range(0, wide.partitions())
            .mapToObj(index -> new PartitionOffset(new PartitionRef(wide.id(), index), 1))
            .toList();
    assertThatThrownBy(
            () ->
                IntStream.range(0, 200).forEach(i -> a.ask(new SetOffsets("g" + i, offsets, true))))
        .hasMessageContaining("gyre group delete");

    var next = new Catalog.Topic("orders", new UUID(4, 4), Lineage.of(2 * Groups.MAX_PARTS));
    catalog = Catalog.of(List.of(next));
    coordinator = takeOver();
    a.join();
    assertThat(a.kept()).hasSize(next.partitions());
  }

  @Test
  void childrenAreGrantedOnceTheirParentIsSealedAndCommittedToItsEnd() {
    reshape(Map.of(), SPLIT);
    a.join();
    Claim parent = a.kept().get(0);
    a.ask(a.commit(parent, Bookmark.at(9)));
    assertThat(numbersOf(a.kept())).containsExactly(0);

    reshape(Map.of(0, 10L), SPLIT);
    assertThat(numbersOf(a.kept())).containsExactly(0);

    a.ask(a.commit(parent, Bookmark.at(10)));
    assertThat(numbersOf(a.kept())).containsExactly(1, 2);
    assertThat(a.revoked()).containsExactly(parent);
  }

  @Test
  void aMergedChildWaitsForBothParentsAndNobodyForAnEmptyOne() {
    reshape(Map.of(0, 0L, 1, 4L, 2, 6L), SPLIT, new Reshape(List.of(1, 2), SPLIT.cut()));
    a.join();
    List<Claim> parents = a.kept();

    a.ask(a.commit(parents.get(0), Bookmark.at(4)));
    assertThat(numbersOf(a.kept())).containsExactly(2);

    a.ask(a.commit(parents.get(1), Bookmark.at(6)));
    assertThat(numbersOf(a.kept())).containsExactly(3);
  }

  /** The parent was sealed, and the child written, between the questions for their ends. */
  @ParameterizedTest
  @CsvSource({"10, 7", "8, 0"})
  void aNewGroupBeginsWithinAChildOnlyIfItBeginsAfterAllOfTheParent(long inParent, long inChild) {
    reshape(Map.of(0, 10L), SPLIT);
    var child = new PartitionRef(ORDERS.id(), 1);

    a.ask(
        new SetOffsets(
            "g",
            List.of(new PartitionOffset(FIRST, inParent), new PartitionOffset(child, 7)),
            true));

    assertThat(Math.max(0, bookmarkOf(child).offset())).isEqualTo(inChild);
  }

  @Test
  void aStartInAChildMayComeInARequestBeforeItsParents() {
    reshape(Map.of(0, 10L), SPLIT);
    var child = new PartitionRef(ORDERS.id(), 1);

    a.ask(new SetOffsets("g", List.of(new PartitionOffset(child, 7)), true));
    a.ask(new SetOffsets("g", List.of(new PartitionOffset(FIRST, 10)), true));

    assertThat(bookmarkOf(child).offset()).isEqualTo(7);
  }

  private void reshape(Map<Integer, Long> ends, Reshape... reshapes) {
    Lineage lineage = Lineage.of(1, List.of(reshapes), ends);
    coordinator.onTopics(Catalog.of(List.of(new Catalog.Topic("orders", ORDERS.id(), lineage))));
    settle();
  }

  private static List<Integer> numbersOf(List<Claim> claims) {
    return claims.stream().map(claim -> claim.partition().partition()).toList();
  }

  private Coordinator takeOver() {
    return log.takeOver(catalog);
  }

  private void settle() {
    log.settle(coordinator);
  }

  private void tick(int ticks) {
    for (int i = 0; i < ticks; i++) {
      coordinator.onTick();
      settle();
    }
  }

  private DescribeGroup.Reply describe() {
    return (DescribeGroup.Reply) new Client().ask(new DescribeGroup("g"));
  }

  private Bookmark bookmarkOf(PartitionRef partition) {
    return ((FetchOffsets.Reply) new Client().ask(new FetchOffsets("g", List.of(partition))))
        .bookmarks()
        .get(0);
  }

  private static void assertRefused(Client client, Control request, ErrorCode code) {
    assertThatThrownBy(() -> client.ask(request)).cause().hasFieldOrPropertyWithValue("code", code);
  }

  private final class Client implements Contact {
    final UUID id = UUID.randomUUID();
    Share share;
    private int attempts;

    @Override
    public String address() {
      return "here";
    }

    @Override
    public void push(Share latest) {
      share = latest;
    }

    JoinGroup joining() {
      return new JoinGroup(
          "g",
          id,
          ++attempts,
          share != null,
          new JoinGroup.Profile("m", List.of("orders"), 100 * SESSION_TICKS, 100 * RELEASE_TICKS),
          List.of("orders"));
    }

    void join() {
      ask(joining());
    }

    CommitOffsets commit(Claim claim, Bookmark bookmark) {
      return new CommitOffsets("g", id, List.of(new CommitOffsets.Part(claim, bookmark)));
    }

    List<Claim> kept() {
      return share.topics().stream().flatMap(topic -> topic.kept().stream()).toList();
    }

    List<Claim> revoked() {
      return share.topics().stream().flatMap(topic -> topic.revoked().stream()).toList();
    }

    CompletableFuture<Control> send(Control request) {
      var reply = new CompletableFuture<Control>();
      coordinator.onRequest(this, request, reply);
      coordinator.flush();
      return reply;
    }

    Control ask(Control request) {
      CompletableFuture<Control> reply = send(request);
      settle();
      assertThat(reply).isDone();
      return reply.join();
    }
  }
}
