package dev.gyre.protocol.message;

import java.util.List;
import java.util.UUID;

/** Stores a member's progress. Unless every claim holds, it stores none. */
public record CommitOffsets(String group, UUID member, List<Part> parts)
    implements Command, GroupRequest {

  static CommitOffsets read(FieldReader in) {
    return new CommitOffsets(in.getString(), in.getUuid(), in.getList(Part::read));
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(group).putUuid(member).putList(parts, FieldWriter::put);
  }

  /** One partition's progress. */
  public record Part(Claim claim, Bookmark bookmark) implements Control {

    static Part read(FieldReader in) {
      return new Part(Claim.read(in), Bookmark.read(in));
    }

    @Override
    public void write(FieldWriter out) {
      out.put(claim).put(bookmark);
    }
  }
}
