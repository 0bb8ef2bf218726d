package dev.gyre.protocol.message;

/** Forgets a group that has no members, with its offsets. */
public record DeleteGroup(String group) implements Command, GroupRequest {

  static DeleteGroup read(FieldReader in) {
    return new DeleteGroup(in.getString());
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(group);
  }
}
