package dev.gyre.protocol.message;

import java.util.List;

/** The ring, and what each member holds. */
public record RingInfo(long version, int vnodesPerWeight, List<MemberInfo> members)
    implements Control {
  static RingInfo read(FieldReader in) {
    return new RingInfo(in.getLong(), in.getInt(), in.getList(MemberInfo::read));
  }

  @Override
  public void write(FieldWriter out) {
    out.putLong(version).putInt(vnodesPerWeight).putList(members, FieldWriter::put);
  }

  /** A member, with the number of partitions that it leads and the number that it holds. */
  public record MemberInfo(
      int id, String rack, double weight, int vnodes, boolean alive, int leaders, int replicas)
      implements Control {
    static MemberInfo read(FieldReader in) {
      return new MemberInfo(
          in.getInt(),
          in.getString(),
          in.getDouble(),
          in.getInt(),
          in.getBoolean(),
          in.getInt(),
          in.getInt());
    }

    @Override
    public void write(FieldWriter out) {
      out.putInt(id)
          .putString(rack)
          .putDouble(weight)
          .putInt(vnodes)
          .putBoolean(alive)
          .putInt(leaders)
          .putInt(replicas);
    }
  }
}
