package dev.gyre.protocol.message;

import java.util.List;

/** Accepts the loss of records, so that partitions without a safe leader get the best there is. */
public record Recover(String topic, List<Integer> partitions) implements Command {
  static Recover read(FieldReader in) {
    return new Recover(in.getString(), in.getList(FieldReader::getInt));
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(topic).putList(partitions, FieldWriter::putInt);
  }
}
