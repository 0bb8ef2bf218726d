package dev.gyre.protocol.message;

import java.util.List;

/** Asks one broker how much it holds of some partitions, whatever its role in them. */
public record FetchCopies(List<PartitionRef> partitions) implements Request<FetchCopies.Reply> {
  @Override
  public Class<Reply> replyType() {
    return Reply.class;
  }

  static FetchCopies read(FieldReader in) {
    return new FetchCopies(in.getList(PartitionRef::read));
  }

  @Override
  public void write(FieldWriter out) {
    out.putList(partitions, FieldWriter::put);
  }

  /**
   * The copies' sizes.
   *
   * @param bytes one for each partition; 0 where it has no copy. Equal copies can differ a little.
   * @param spareBytes how much moves may still put on its disk. It can be negative.
   */
  public record Reply(List<Long> bytes, long spareBytes) implements Control {
    static Reply read(FieldReader in) {
      return new Reply(in.getList(FieldReader::getLong), in.getLong());
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(bytes, FieldWriter::putLong).putLong(spareBytes);
    }
  }
}
