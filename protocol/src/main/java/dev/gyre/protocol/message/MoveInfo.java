package dev.gyre.protocol.message;

import java.util.List;

/**
 * One partition's change of brokers. Both lists begin with the preferred leader, and may differ in
 * nothing but their order.
 *
 * @param leader the broker that copies come from, or {@link PartitionInfo#NO_LEADER}
 * @param started whether the brokers that are new to it have been told to copy
 * @param problem why it cannot go on, as far as ZooKeeper shows; else empty
 */
public record MoveInfo(
    String topic,
    PartitionRef partition,
    List<Integer> from,
    List<Integer> to,
    int leader,
    List<Integer> inSync,
    boolean started,
    String problem)
    implements Control {
  static MoveInfo read(FieldReader in) {
    return new MoveInfo(
        in.getString(),
        PartitionRef.read(in),
        in.getList(FieldReader::getInt),
        in.getList(FieldReader::getInt),
        in.getInt(),
        in.getList(FieldReader::getInt),
        in.getBoolean(),
        in.getString());
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(topic)
        .put(partition)
        .putList(from, FieldWriter::putInt)
        .putList(to, FieldWriter::putInt)
        .putInt(leader)
        .putList(inSync, FieldWriter::putInt)
        .putBoolean(started)
        .putString(problem);
  }
}
