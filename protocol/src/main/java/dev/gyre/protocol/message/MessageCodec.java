package dev.gyre.protocol.message;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.BitSet;
import java.util.function.Function;

/**
 * Turns messages into bytes and back. Only the classes registered here can come out, and only
 * through their own readers. Not thread-safe.
 */
public final class MessageCodec {
  private static final int FIRST_ID = 16;

  private final Kryo kryo = new Kryo();
  private final BitSet ids = new BitSet();
  private int version;

  public MessageCodec() {
    // The ids are part of the protocol. Those below 16 are Kryo's own.
    register(16, Failure.class, Failure::read);
    register(17, Done.class, in -> new Done());
    register(18, Ping.class, in -> new Ping());
    register(19, FetchMetadata.class, FetchMetadata::read);
    register(20, Metadata.class, Metadata::read);
    register(21, Produce.class, Produce::read);
    register(22, Produce.Reply.class, Produce.Reply::read);
    register(23, ListOffsets.class, ListOffsets::read);
    register(24, ListOffsets.Reply.class, ListOffsets.Reply::read);
    register(25, Subscribe.class, Subscribe::read);
    register(26, Unsubscribe.class, Unsubscribe::read);
    register(27, Credit.class, Credit::read);
    register(28, Delivery.class, Delivery::read);
    register(29, StreamEnded.class, StreamEnded::read);
    register(30, CreateTopic.class, CreateTopic::read);
    register(31, AlterTopic.class, AlterTopic::read);
    register(32, DeleteTopic.class, DeleteTopic::read);
    register(33, FetchRing.class, in -> new FetchRing());
    register(34, RingInfo.class, RingInfo::read);
    register(35, FetchSettings.class, in -> new FetchSettings());
    register(36, FetchSettings.Reply.class, FetchSettings.Reply::read);
    register(37, AlterSettings.class, AlterSettings::read);
    register(38, FetchBrokers.class, in -> new FetchBrokers());
    register(39, FetchEpochs.class, FetchEpochs::read);
    register(40, FetchEpochs.Reply.class, FetchEpochs.Reply::read);
    register(41, Recover.class, Recover::read);
    register(42, ReadCopy.class, ReadCopy::read);
    register(43, FromFollower.Follow.class, FromFollower.Follow::read);
    register(44, FromFollower.Unfollow.class, FromFollower.Unfollow::read);
    register(45, FromFollower.Reached.class, FromFollower.Reached::read);
    register(46, FromFollower.Echo.class, in -> new FromFollower.Echo(in.getLong()));
    register(47, FromLeader.Accepted.class, FromLeader.Accepted::read);
    register(48, FromLeader.Diverged.class, FromLeader.Diverged::read);
    register(49, FromLeader.Committed.class, FromLeader.Committed::read);
    register(50, FromLeader.Probe.class, in -> new FromLeader.Probe(in.getLong()));
    register(51, PlanRebalance.class, PlanRebalance::read);
    register(52, PlanRebalance.Reply.class, PlanRebalance.Reply::read);
    register(53, Rebalance.class, Rebalance::read);
    register(54, PauseMoves.class, in -> new PauseMoves(in.getBoolean()));
    register(55, FetchMoves.class, in -> new FetchMoves());
    register(56, FetchMoves.Reply.class, FetchMoves.Reply::read);
    register(57, FetchCopies.class, FetchCopies::read);
    register(58, FetchCopies.Reply.class, FetchCopies.Reply::read);
    register(59, JoinGroup.class, JoinGroup::read);
    register(60, Heartbeat.class, Heartbeat::read);
    register(61, LeaveGroup.class, LeaveGroup::read);
    register(62, Share.class, Share::read);
    register(63, ReleasePartitions.class, ReleasePartitions::read);
    register(64, CommitOffsets.class, CommitOffsets::read);
    register(65, SetOffsets.class, SetOffsets::read);
    register(66, FetchOffsets.class, FetchOffsets::read);
    register(67, FetchOffsets.Reply.class, FetchOffsets.Reply::read);
    register(68, DescribeGroup.class, DescribeGroup::read);
    register(69, DescribeGroup.Reply.class, DescribeGroup.Reply::read);
    register(70, ListGroups.class, ListGroups::read);
    register(71, ListGroups.Reply.class, ListGroups.Reply::read);
    register(72, DeleteGroup.class, DeleteGroup::read);
    register(73, DeleteRecords.class, DeleteRecords::read);
    register(74, DeleteRecords.Reply.class, DeleteRecords.Reply::read);
    register(75, ListTopics.class, ListTopics::read);
    register(76, ListTopics.Reply.class, ListTopics.Reply::read);
    register(77, FromLeader.Refill.class, FromLeader.Refill::read);
    register(78, FromLeader.Trim.class, FromLeader.Trim::read);
    register(79, FromFollower.Trimmed.class, FromFollower.Trimmed::read);
    register(80, AddPartitions.class, AddPartitions::read);
    register(81, ReshapeTopic.class, ReshapeTopic::read);
    register(82, FetchTraffic.class, FetchTraffic::read);
    register(83, FetchTraffic.Reply.class, FetchTraffic.Reply::read);
    registerUsers();
  }

  private void registerUsers() {
    register(84, UserChange.SetLogin.class, UserChange.SetLogin::read);
    register(85, UserChange.Delete.class, in -> new UserChange.Delete(in.getString()));
    register(86, UserChange.SetAcls.class, UserChange.SetAcls::read);
    register(87, UserChange.SetQuotas.class, UserChange.SetQuotas::read);
    register(88, UserChange.Reply.class, UserChange.Reply::read);
    register(89, FetchUser.class, in -> new FetchUser(in.getString()));
    register(90, UserInfo.class, UserInfo::read);
    register(91, ListUsers.class, in -> new ListUsers(in.getString()));
    register(92, ListUsers.Reply.class, ListUsers.Reply::read);
    register(93, CatchUp.class, in -> new CatchUp());
  }

  public byte[] encode(Control message, int version) {
    this.version = version;
    var out = new Output(256, -1);
    kryo.writeClassAndObject(out, message);
    return out.toBytes();
  }

  /** Throws {@link GyreException} unless the bytes are exactly one message. */
  public Control decode(byte[] bytes, int version) {
    this.version = version;
    try (var in = new Input(bytes)) {
      // Kryo writes the id plus two. Left to read it, it would also take a class name or one of
      // its own types, and allocate whatever length those claim.
      int id = in.readVarInt(true) - 2;
      if (id < FIRST_ID || !ids.get(id)) {
        throw new KryoException("its type, " + id + ", is unknown");
      }
      in.setPosition(0);
      var message = (Control) kryo.readClassAndObject(in);
      if (in.position() != bytes.length) {
        throw new KryoException("bytes follow its end");
      }
      return message;
    } catch (KryoException | IllegalArgumentException e) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST, "A message is malformed: " + e.getMessage(), e);
    }
  }

  private <T extends Control> void register(
      int id, Class<T> type, Function<FieldReader, T> reader) {
    ids.set(id);
    kryo.register(
        type,
        new Serializer<T>() {
          @Override
          public void write(Kryo unused, Output out, T message) {
            message.write(new FieldWriter(out, version));
          }

          @Override
          public T read(Kryo unused, Input in, Class<? extends T> sameType) {
            return reader.apply(new FieldReader(in, version));
          }
        },
        id);
  }
}
