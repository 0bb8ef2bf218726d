package dev.gyre.protocol.message;

/** A message that the broker answers with an {@code R} or a {@link Failure}. */
public interface Request<R extends Control> extends Control {
  Class<R> replyType();
}
