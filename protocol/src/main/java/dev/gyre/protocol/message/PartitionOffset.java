package dev.gyre.protocol.message;

/** An offset in a partition. */
public record PartitionOffset(PartitionRef partition, long offset) implements Control {

  static PartitionOffset read(FieldReader in) {
    return new PartitionOffset(PartitionRef.read(in), in.getLong());
  }

  @Override
  public void write(FieldWriter out) {
    out.put(partition).putLong(offset);
  }
}
