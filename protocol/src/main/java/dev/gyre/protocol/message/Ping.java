package dev.gyre.protocol.message;

/** Asks a quiet broker for a sign of life. */
public record Ping() implements Command {
  @Override
  public void write(FieldWriter out) {}
}
