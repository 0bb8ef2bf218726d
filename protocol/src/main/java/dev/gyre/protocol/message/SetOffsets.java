package dev.gyre.protocol.message;

import java.util.List;

/**
 * Stores offsets for a group from outside it, and creates the group if need be.
 *
 * @param onlyMissing whether to leave the partitions that have an offset. If not, it is refused
 *     while a member reads one of the topics.
 */
public record SetOffsets(String group, List<PartitionOffset> offsets, boolean onlyMissing)
    implements Command, GroupRequest {

  static SetOffsets read(FieldReader in) {
    return new SetOffsets(in.getString(), in.getList(PartitionOffset::read), in.getBoolean());
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(group).putList(offsets, FieldWriter::put).putBoolean(onlyMissing);
  }
}
