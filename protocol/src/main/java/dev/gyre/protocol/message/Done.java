package dev.gyre.protocol.message;

/** The reply to a request that succeeded and has nothing to tell. */
public record Done() implements Control {
  @Override
  public void write(FieldWriter out) {}
}
