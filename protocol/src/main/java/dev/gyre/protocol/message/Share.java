package dev.gyre.protocol.message;

import java.util.List;
import java.util.UUID;

/**
 * Pushes all the partitions that a member owns. They stay its own until it releases them or is
 * evicted.
 *
 * @param version rises from each share to the next, across coordinators
 */
public record Share(UUID member, long version, List<Topic> topics) implements Control {

  static Share read(FieldReader in) {
    return new Share(in.getUuid(), in.getLong(), in.getList(Topic::read));
  }

  @Override
  public void write(FieldWriter out) {
    out.putUuid(member).putLong(version).putList(topics, FieldWriter::put);
  }

  /**
   * The member's part of one topic.
   *
   * @param name empty if the topic has been deleted
   * @param revoked those that it has to release. Until it does, a later share may list them as
   *     kept.
   */
  public record Topic(String name, List<Claim> kept, List<Claim> revoked) implements Control {

    static Topic read(FieldReader in) {
      return new Topic(in.getString(), in.getList(Claim::read), in.getList(Claim::read));
    }

    @Override
    public void write(FieldWriter out) {
      out.putString(name).putList(kept, FieldWriter::put).putList(revoked, FieldWriter::put);
    }
  }
}
