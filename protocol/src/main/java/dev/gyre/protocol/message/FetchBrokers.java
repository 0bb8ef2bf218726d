package dev.gyre.protocol.message;

/** Asks any broker who the others are. The reply lists no topics. */
public record FetchBrokers() implements Request<Metadata> {
  @Override
  public Class<Metadata> replyType() {
    return Metadata.class;
  }

  @Override
  public void write(FieldWriter out) {}
}
