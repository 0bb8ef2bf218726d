package dev.gyre.protocol.message;

import java.util.List;

/**
 * Asks any broker for the names of the users' topics.
 *
 * @param knownDigest from the last reply, or 0
 */
public record ListTopics(long knownDigest) implements Request<ListTopics.Reply> {
  @Override
  public Class<Reply> replyType() {
    return Reply.class;
  }

  static ListTopics read(FieldReader in) {
    return new ListTopics(in.getLong());
  }

  @Override
  public void write(FieldWriter out) {
    out.putLong(knownDigest);
  }

  /** The names in order; none if the digest is the known one. */
  public record Reply(long digest, List<String> names) implements Control {

    static Reply read(FieldReader in) {
      return new Reply(in.getLong(), in.getList(FieldReader::getString));
    }

    @Override
    public void write(FieldWriter out) {
      out.putLong(digest).putList(names, FieldWriter::putString);
    }
  }
}
