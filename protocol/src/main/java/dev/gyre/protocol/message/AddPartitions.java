package dev.gyre.protocol.message;

/**
 * Raises a topic's number of partitions. It is answered once they are placed.
 *
 * @param total the old ones included, so that a repeat changes nothing
 */
public record AddPartitions(String name, int total) implements Command {
  static AddPartitions read(FieldReader in) {
    return new AddPartitions(in.getString(), in.getInt());
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(name).putInt(total);
  }
}
