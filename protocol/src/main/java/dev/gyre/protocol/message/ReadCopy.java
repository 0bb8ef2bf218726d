package dev.gyre.protocol.message;

/**
 * Like {@link Subscribe}, but any replica serves it, as far as it knows its copy to be committed. A
 * broker repairs a damaged segment with it.
 *
 * @param cleanEnd how far the damaged copy is compacted
 * @param purgedEnd how far it may lack tombstones
 */
public record ReadCopy(
    long stream, PartitionRef partition, long offset, long cleanEnd, long purgedEnd)
    implements Control {
  static ReadCopy read(FieldReader in) {
    return new ReadCopy(
        in.getLong(), PartitionRef.read(in), in.getLong(), in.getLong(), in.getLong());
  }

  @Override
  public void write(FieldWriter out) {
    out.putLong(stream).put(partition).putLong(offset).putLong(cleanEnd).putLong(purgedEnd);
  }
}
