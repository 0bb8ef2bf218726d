package dev.gyre.protocol.message;

/**
 * One member's ownership of a partition.
 *
 * @param epoch never given twice in a group
 */
public record Claim(PartitionRef partition, long epoch) implements Control {

  static Claim read(FieldReader in) {
    return new Claim(PartitionRef.read(in), in.getLong());
  }

  @Override
  public void write(FieldWriter out) {
    out.put(partition).putLong(epoch);
  }
}
