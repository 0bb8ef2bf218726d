package dev.gyre.protocol.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Member;
import dev.gyre.ring.Reshape;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class MessageCodecTest {
  private static final RingInfo RING =
      new RingInfo(
          1,
          2,
          List.of(new RingInfo.MemberInfo(3, "r", 0.5, 4, true, false, 5, 6, 7.5, 8.5)),
          List.of(9),
          10,
          11);
  private static final RingChange CHANGE =
      new RingChange(List.of(1), List.of(2), Map.of(3, 0.5), RingChange.Basis.LOAD);
  private static final MoveInfo MOVE =
      new MoveInfo(
          "t",
          new PartitionRef(new UUID(1, 2), 3),
          List.of(1),
          List.of(2),
          1,
          List.of(1, 2),
          true,
          "why");
  private static final UUID ID = new UUID(1, -2);
  private static final PartitionRef PARTITION = new PartitionRef(ID, 3);
  private static final Failure FAILURE = new Failure(ErrorCode.NOT_LEADER, "nö");
  private static final Map<String, String> SETTINGS = Map.of("a", "1");
  private static final Claim CLAIM = new Claim(PARTITION, 4);
  private static final Bookmark BOOKMARK = new Bookmark(1, List.of(new OffsetRange(2, 3)));
  private static final UserInfo USER =
      new UserInfo("u", true, Resource.groupPrefix("g").acls(Right.values()), 1, 2);
  private static final List<Control> SAMPLES =
      List.of(
          FAILURE,
          new Done(),
          new Ping(),
          new FetchMetadata(List.of("a", "b"), false, true),
          new Metadata(
              ID,
              -1,
              List.of(new BrokerInfo(1, "host", 7400)),
              List.of(
                  new TopicInfo(
                      "t",
                      ID,
                      9,
                      SETTINGS,
                      List.of(new PartitionInfo(0, 1, 2, List.of(3, 4), List.of(5), "why")),
                      Lineage.of(1, List.of(Reshape.split(0, 5)), Map.of(0, 9L))))),
          new Produce(List.of(new Produce.Part(PARTITION, 70))),
          new Produce.Reply(
              List.of(Produce.Outcome.stored(1L << 40), new Produce.Outcome(-1, FAILURE))),
          new ListOffsets(List.of(PARTITION), ListOffsets.NO_TIME, 7),
          new ListOffsets.Reply(List.of(new ListOffsets.Offsets(1, 2, 3, 4, null))),
          new Subscribe(1, PARTITION, 2),
          new Unsubscribe(1),
          new Credit(2),
          new Delivery(3),
          new StreamEnded(4, FAILURE),
          new CreateTopic("t", 1, 2, SETTINGS),
          new AlterTopic("t", 2, SETTINGS),
          new DeleteTopic("t"),
          new FetchRing(),
          RING,
          new FetchSettings(),
          new FetchSettings.Reply(SETTINGS),
          new AlterSettings(SETTINGS),
          new FetchBrokers(),
          new FetchEpochs(List.of(ID)),
          new FetchEpochs.Reply(List.of(-1L)),
          new Recover("t", List.of(1)),
          new ReadCopy(1, PARTITION, 2, 3, 4),
          new FromFollower.Follow(1, PARTITION, 2, 3, 4, 5, 6, 7),
          new FromFollower.Unfollow(1, 2),
          new FromFollower.Reached(List.of(new StreamOffset(1, 2))),
          new FromFollower.Echo(1),
          new FromLeader.Accepted(1, 2, 3, 4),
          new FromLeader.Diverged(1, 2, 3),
          new FromLeader.Committed(List.of(new StreamOffset(1, 2))),
          new FromLeader.Probe(1),
          new PlanRebalance(CHANGE, List.of(new Member(7, "east", 1.5))),
          new PlanRebalance.Reply(
              List.of(MOVE),
              RING,
              RING,
              new LoadInfo(
                  List.of(new LoadInfo.BrokerLoad(1, 2, 3, 4)),
                  List.of(new LoadInfo.HotPartition("t", 5, 6)))),
          new Rebalance(CHANGE, "5MB"),
          new PauseMoves(true),
          new FetchMoves(),
          new FetchMoves.Reply(
              List.of(MOVE), true, false, true, 7, List.of(3), RING, List.of("note")),
          new FetchCopies(List.of(MOVE.partition())),
          new FetchCopies.Reply(List.of(5L), -6),
          new JoinGroup(
              "g", ID, 1, true, new JoinGroup.Profile("m", List.of("t"), 2, 3), List.of("s")),
          new Heartbeat("g", ID),
          new LeaveGroup("g", ID),
          new Share(ID, 1, List.of(new Share.Topic("t", List.of(CLAIM), List.of()))),
          new ReleasePartitions("g", ID, List.of(CLAIM)),
          new CommitOffsets("g", ID, List.of(new CommitOffsets.Part(CLAIM, BOOKMARK))),
          new SetOffsets("g", List.of(new PartitionOffset(PARTITION, 1)), true),
          new FetchOffsets("g", List.of(PARTITION)),
          new FetchOffsets.Reply(List.of(BOOKMARK)),
          new DescribeGroup("g"),
          new DescribeGroup.Reply(
              List.of(new DescribeGroup.Member(ID, "m", "a")),
              List.of("s"),
              List.of(
                  new DescribeGroup.Topic(
                      "t", ID, List.of(new DescribeGroup.Partition(1, 2, 3, -1))))),
          new ListGroups(1),
          new ListGroups.Reply(List.of(new ListGroups.Entry("g", 2))),
          new DeleteGroup("g"),
          new DeleteRecords(List.of(new PartitionOffset(PARTITION, 1))),
          new DeleteRecords.Reply(List.of(Produce.Outcome.stored(1))),
          new ListTopics(1),
          new ListTopics.Reply(2, List.of("t")),
          new FromLeader.Refill(1, ByteBuffer.wrap(new byte[] {1, 2, 3}).slice(1, 2), true),
          new FromLeader.Trim(List.of(new StreamOffset(1, 2))),
          new FromFollower.Trimmed(List.of(new StreamOffset(1, 2))),
          new AddPartitions("t", 7),
          new ReshapeTopic("t", ID, new Reshape(List.of(1, 2), 3)),
          new FetchTraffic(ID),
          new FetchTraffic.Reply(
              List.of(
                  new PartitionTraffic(
                      PARTITION,
                      1,
                      2,
                      3,
                      4,
                      5,
                      List.of(
                          new PartitionTraffic.HeavyKey(ByteBuffer.wrap(new byte[] {6}), 7, 0.5)))),
              List.of(ID)),
          new UserChange.SetLogin("u", "v", true),
          new UserChange.Delete("u"),
          new UserChange.SetAcls("u", USER.acls(), true),
          new UserChange.SetQuotas("u", 1, 2),
          new UserChange.Reply(List.of(3)),
          new FetchUser("u"),
          USER,
          new ListUsers("u"),
          new ListUsers.Reply(List.of(USER)),
          new CatchUp());

  private final MessageCodec codec = new MessageCodec();

  @Test
  void everyMessageComesBackEqualUnderItsFixedId() {
    for (int i = 0; i < SAMPLES.size(); i++) {
      byte[] bytes = codec.encode(SAMPLES.get(i), 1);
      assertThat(bytes[0] - 2).isEqualTo(16 + i);
      assertThat(codec.decode(bytes, 1)).isEqualTo(SAMPLES.get(i));
    }
  }

  @Test
  void kryosOwnTypesAndClassNamesAreRefused() {
    IntStream.range(0, 18)
        .forEach(
            id ->
                assertThatThrownBy(() -> codec.decode(new byte[] {(byte) id, -1, -1, -1, -1, 7}, 1))
                    .hasMessageContaining("is unknown"));
  }

  @Property(tries = 3000, seed = "5")
  void damagedBytesGiveAMessageOrARefusal(@ForAll long seed) {
    var random = new Random(seed);
    byte[] whole = codec.encode(SAMPLES.get(random.nextInt(SAMPLES.size())), 1);
    byte[] bytes = Arrays.copyOf(whole, Math.max(1, whole.length + random.nextInt(-2, 6)));
    int from = random.nextInt(bytes.length);
    Arrays.fill(
        bytes, from, Math.min(bytes.length, from + random.nextInt(5)), (byte) random.nextInt());
    Throwable refusal = catchThrowable(() -> codec.decode(bytes, 1));
    assertThat(refusal == null || refusal instanceof GyreException).as("%s", refusal).isTrue();
  }
}
