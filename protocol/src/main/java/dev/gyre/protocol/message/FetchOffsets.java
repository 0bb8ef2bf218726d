package dev.gyre.protocol.message;

import java.util.List;

/**
 * Asks how far a group has got, in at most {@link dev.gyre.protocol.Groups#MAX_PARTS} partitions.
 */
public record FetchOffsets(String group, List<PartitionRef> partitions)
    implements Request<FetchOffsets.Reply>, GroupRequest {
  @Override
  public Class<Reply> replyType() {
    return Reply.class;
  }

  static FetchOffsets read(FieldReader in) {
    return new FetchOffsets(in.getString(), in.getList(PartitionRef::read));
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(group).putList(partitions, FieldWriter::put);
  }

  /**
   * A bookmark for each partition. Where the group has none, its offset is {@link
   * dev.gyre.protocol.Groups#NO_OFFSET}.
   */
  public record Reply(List<Bookmark> bookmarks) implements Control {

    static Reply read(FieldReader in) {
      return new Reply(in.getList(Bookmark::read));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(bookmarks, FieldWriter::put);
    }
  }
}
