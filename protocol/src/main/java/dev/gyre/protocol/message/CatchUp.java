package dev.gyre.protocol.message;

/** From one broker to another. The reply says that all that ZooKeeper held is in force there. */
public record CatchUp() implements Command {
  @Override
  public void write(FieldWriter out) {}
}
