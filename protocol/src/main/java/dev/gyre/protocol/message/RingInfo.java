package dev.gyre.protocol.message;

import dev.gyre.ring.Member;
import dev.gyre.ring.Ring;
import java.util.List;

/**
 * The ring, and what each member holds.
 *
 * @param members by id. A broker that is being drained is listed, without vnodes, until it is
 *     empty.
 * @param drained the brokers that are empty and off the ring
 * @param pinned how many partitions are placed by their load
 * @param sealed how many take no more records, or soon will not
 */
public record RingInfo(
    long version,
    int vnodesPerWeight,
    List<MemberInfo> members,
    List<Integer> drained,
    int pinned,
    int sealed)
    implements Control {
  /** The ring itself, which brokers that are being drained have left. */
  public Ring toRing() {
    return Ring.of(
        version,
        vnodesPerWeight,
        members.stream()
            .filter(member -> !member.isDraining())
            .map(member -> new Member(member.id(), member.rack(), member.weight()))
            .toList());
  }

  static RingInfo read(FieldReader in) {
    return new RingInfo(
        in.getLong(),
        in.getInt(),
        in.getList(MemberInfo::read),
        in.getList(FieldReader::getInt),
        in.getInt(),
        in.getInt());
  }

  @Override
  public void write(FieldWriter out) {
    out.putLong(version)
        .putInt(vnodesPerWeight)
        .putList(members, FieldWriter::put)
        .putList(drained, FieldWriter::putInt)
        .putInt(pinned)
        .putInt(sealed);
  }

  /**
   * A member, with the number of partitions that it leads and the number that it holds.
   *
   * @param lost it has been gone for {@code heal-after}, and has no share until it returns
   * @param leaderShare the number that it would lead in an even cluster. A pinned or sealed
   *     partition adds to the shares of the brokers that have it.
   */
  public record MemberInfo(
      int id,
      String rack,
      double weight,
      int vnodes,
      boolean alive,
      boolean lost,
      int leaders,
      int replicas,
      double leaderShare,
      double replicaShare)
      implements Control {
    public boolean isDraining() {
      return vnodes == 0;
    }

    static MemberInfo read(FieldReader in) {
      return new MemberInfo(
          in.getInt(),
          in.getString(),
          in.getDouble(),
          in.getInt(),
          in.getBoolean(),
          in.getBoolean(),
          in.getInt(),
          in.getInt(),
          in.getDouble(),
          in.getDouble());
    }

    @Override
    public void write(FieldWriter out) {
      out.putInt(id)
          .putString(rack)
          .putDouble(weight)
          .putInt(vnodes)
          .putBoolean(alive)
          .putBoolean(lost)
          .putInt(leaders)
          .putInt(replicas)
          .putDouble(leaderShare)
          .putDouble(replicaShare);
    }
  }
}
