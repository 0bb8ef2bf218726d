package dev.gyre.protocol.message;

/** Deletes a topic with all its records. */
public record DeleteTopic(String name) implements Command {
  static DeleteTopic read(FieldReader in) {
    return new DeleteTopic(in.getString());
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(name);
  }
}
