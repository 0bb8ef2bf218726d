package dev.gyre.protocol.message;

import java.util.List;
import java.util.UUID;

/** Asks for all that is known of a group. Of one that does not exist, the reply lists nothing. */
public record DescribeGroup(String group) implements Request<DescribeGroup.Reply>, GroupRequest {
  @Override
  public Class<Reply> replyType() {
    return Reply.class;
  }

  static DescribeGroup read(FieldReader in) {
    return new DescribeGroup(in.getString());
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(group);
  }

  /**
   * The group. Deleted topics are left out.
   *
   * @param subscriptions all that its members have ever joined with
   */
  public record Reply(List<Member> members, List<String> subscriptions, List<Topic> topics)
      implements Control {

    static Reply read(FieldReader in) {
      return new Reply(
          in.getList(Member::read), in.getList(FieldReader::getString), in.getList(Topic::read));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(members, FieldWriter::put)
          .putList(subscriptions, FieldWriter::putString)
          .putList(topics, FieldWriter::put);
    }
  }

  /**
   * A member.
   *
   * @param address where it is connected from; empty until it has found this coordinator
   */
  public record Member(UUID id, String name, String address) implements Control {

    static Member read(FieldReader in) {
      return new Member(in.getUuid(), in.getString(), in.getString());
    }

    @Override
    public void write(FieldWriter out) {
      out.putUuid(id).putString(name).putString(address);
    }
  }

  /** A topic in which the group has offsets. */
  public record Topic(String name, UUID id, List<Partition> partitions) implements Control {

    static Topic read(FieldReader in) {
      return new Topic(in.getString(), in.getUuid(), in.getList(Partition::read));
    }

    @Override
    public void write(FieldWriter out) {
      out.putString(name).putUuid(id).putList(partitions, FieldWriter::put);
    }
  }

  /**
   * The group's place in a partition.
   *
   * @param finished how many offsets above {@code offset} are finished
   * @param owner an index into the members, or -1
   */
  public record Partition(int id, long offset, long finished, int owner) implements Control {

    static Partition read(FieldReader in) {
      return new Partition(in.getInt(), in.getLong(), in.getLong(), in.getInt());
    }

    @Override
    public void write(FieldWriter out) {
      out.putInt(id).putLong(offset).putLong(finished).putInt(owner);
    }
  }
}
