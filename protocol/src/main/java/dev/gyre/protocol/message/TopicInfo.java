package dev.gyre.protocol.message;

import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * A topic and its owners.
 *
 * @param settings every setting, at its value or default, as a user would type it
 * @param partitions in order of id, from 0
 */
public record TopicInfo(
    String name,
    UUID id,
    int maxRecordBytes,
    Map<String, String> settings,
    List<PartitionInfo> partitions,
    Lineage lineage)
    implements Control {
  static TopicInfo read(FieldReader in) {
    return new TopicInfo(
        in.getString(),
        in.getUuid(),
        in.getInt(),
        in.getMap(),
        in.getList(PartitionInfo::read),
        readLineage(in));
  }

  private static Lineage readLineage(FieldReader in) {
    int roots = in.getInt();
    List<Reshape> reshapes = in.getList(ReshapeTopic::readReshape);
    var ends = new HashMap<Integer, Long>();
    in.getList(end -> Map.entry(end.getInt(), end.getLong()))
        .forEach(end -> ends.put(end.getKey(), end.getValue()));
    return Lineage.of(roots, reshapes, ends);
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(name)
        .putUuid(id)
        .putInt(maxRecordBytes)
        .putMap(settings)
        .putList(partitions, FieldWriter::put)
        .putInt(lineage.roots())
        .putList(lineage.reshapes(), ReshapeTopic::writeReshape)
        .putList(
            List.copyOf(lineage.ends().entrySet()),
            (to, end) -> to.putInt(end.getKey()).putLong(end.getValue()));
  }
}
