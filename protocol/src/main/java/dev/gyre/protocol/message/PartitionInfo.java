package dev.gyre.protocol.message;

import java.util.List;

/**
 * Who holds a partition, and who leads it.
 *
 * @param problem why it has no leader or takes no writes, as far as ZooKeeper shows; else empty
 */
public record PartitionInfo(
    int id,
    int leader,
    int leaderEpoch,
    List<Integer> replicas,
    List<Integer> inSync,
    String problem)
    implements Control {
  public static final int NO_LEADER = -1;

  static PartitionInfo read(FieldReader in) {
    return new PartitionInfo(
        in.getInt(),
        in.getInt(),
        in.getInt(),
        in.getList(FieldReader::getInt),
        in.getList(FieldReader::getInt),
        in.getString());
  }

  @Override
  public void write(FieldWriter out) {
    out.putInt(id)
        .putInt(leader)
        .putInt(leaderEpoch)
        .putList(replicas, FieldWriter::putInt)
        .putList(inSync, FieldWriter::putInt)
        .putString(problem);
  }
}
