package dev.gyre.protocol.message;

import java.util.List;

/**
 * Asks the leader of a partition of {@link dev.gyre.protocol.Groups#TOPIC} for the groups that it
 * coordinates.
 */
public record ListGroups(int partition) implements Request<ListGroups.Reply> {
  @Override
  public Class<Reply> replyType() {
    return Reply.class;
  }

  static ListGroups read(FieldReader in) {
    return new ListGroups(in.getInt());
  }

  @Override
  public void write(FieldWriter out) {
    out.putInt(partition);
  }

  /** The groups, by name. */
  public record Reply(List<Entry> groups) implements Control {

    static Reply read(FieldReader in) {
      return new Reply(in.getList(Entry::read));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(groups, FieldWriter::put);
    }
  }

  /** A group, and how many members it has. */
  public record Entry(String name, int members) implements Control {

    static Entry read(FieldReader in) {
      return new Entry(in.getString(), in.getInt());
    }

    @Override
    public void write(FieldWriter out) {
      out.putString(name).putInt(members);
    }
  }
}
