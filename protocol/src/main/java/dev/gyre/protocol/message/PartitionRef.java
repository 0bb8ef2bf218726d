package dev.gyre.protocol.message;

import java.util.UUID;

/** Names a partition by its topic's id, so that a re-created topic is never taken for the old. */
public record PartitionRef(UUID topicId, int partition) implements Control {
  static PartitionRef read(FieldReader in) {
    return new PartitionRef(in.getUuid(), in.getInt());
  }

  @Override
  public void write(FieldWriter out) {
    out.putUuid(topicId).putInt(partition);
  }
}
