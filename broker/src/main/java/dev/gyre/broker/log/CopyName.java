package dev.gyre.broker.log;

import dev.gyre.protocol.message.PartitionRef;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HexFormat;
import java.util.UUID;

/**
 * One broker's copy of a partition.
 *
 * @param id random, so that a partition that leaves and comes back is not taken for its old copy
 */
public record CopyName(long id, String topic, PartitionRef partition) {
  /** A directory's name has 255 bytes at most, and a topic's can have 249. */
  private static final int MAX_TOPIC_CHARS = 200;

  public static CopyName read(DataInput in) throws IOException {
    return new CopyName(
        in.readLong(),
        in.readUTF(),
        new PartitionRef(new UUID(in.readLong(), in.readLong()), in.readInt()));
  }

  public void write(DataOutput out) throws IOException {
    out.writeLong(id);
    out.writeUTF(topic);
    out.writeLong(partition.topicId().getMostSignificantBits());
    out.writeLong(partition.topicId().getLeastSignificantBits());
    out.writeInt(partition.partition());
  }

  /** The topic's part is for people. It cannot lead elsewhere, whatever ZooKeeper holds. */
  public String directoryName() {
    String readable =
        topic.substring(0, Math.min(topic.length(), MAX_TOPIC_CHARS)).replaceAll("[^\\w.-]", "_");
    return readable + "-" + partition.partition() + "." + HexFormat.of().toHexDigits(id);
  }

  @Override
  public String toString() {
    return topic + "/" + partition.partition();
  }
}
