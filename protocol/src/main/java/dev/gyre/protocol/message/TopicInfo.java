package dev.gyre.protocol.message;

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
    List<PartitionInfo> partitions)
    implements Control {
  static TopicInfo read(FieldReader in) {
    return new TopicInfo(
        in.getString(), in.getUuid(), in.getInt(), in.getMap(), in.getList(PartitionInfo::read));
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(name)
        .putUuid(id)
        .putInt(maxRecordBytes)
        .putMap(settings)
        .putList(partitions, FieldWriter::put);
  }
}
