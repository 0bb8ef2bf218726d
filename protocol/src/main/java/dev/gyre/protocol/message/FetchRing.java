package dev.gyre.protocol.message;

/** Asks any broker for the ring. */
public record FetchRing() implements Request<RingInfo> {
  @Override
  public Class<RingInfo> replyType() {
    return RingInfo.class;
  }

  @Override
  public void write(FieldWriter out) {}
}
