package dev.gyre.protocol.message;

/** A request whose only good reply is {@link Done}. */
public interface Command extends Order<Done> {
  @Override
  default Class<Done> replyType() {
    return Done.class;
  }
}
