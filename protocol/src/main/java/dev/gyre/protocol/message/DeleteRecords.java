package dev.gyre.protocol.message;

import java.util.List;

/**
 * Asks a leader to delete the records before each offset, which has to be committed. Repeating it
 * is harmless.
 */
public record DeleteRecords(List<PartitionOffset> starts) implements Request<DeleteRecords.Reply> {
  @Override
  public Class<Reply> replyType() {
    return Reply.class;
  }

  static DeleteRecords read(FieldReader in) {
    return new DeleteRecords(in.getList(PartitionOffset::read));
  }

  @Override
  public void write(FieldWriter out) {
    out.putList(starts, FieldWriter::put);
  }

  /** For each partition, where it now starts on every in-sync replica, or why that is not known. */
  public record Reply(List<Produce.Outcome> outcomes) implements Control {

    static Reply read(FieldReader in) {
      return new Reply(in.getList(Produce.Outcome::read));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(outcomes, FieldWriter::put);
    }
  }
}
