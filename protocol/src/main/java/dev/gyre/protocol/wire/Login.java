package dev.gyre.protocol.wire;

import dev.gyre.protocol.GyreException;
import org.jspecify.annotations.Nullable;

/** One end's part in one login. It does no I/O. */
public interface Login {
  /** What this end says first, if it begins. */
  default @Nullable LoginMessage begin() {
    return null;
  }

  /**
   * Takes the other end's message, and returns the reply if one is due.
   *
   * @throws GyreException if the login has failed
   */
  @Nullable LoginMessage answer(LoginMessage message);

  /** Whether frames may flow. */
  boolean isComplete();

  /** What the other end is told of a failure, before the connection is closed. */
  default @Nullable LoginMessage lastWord(GyreException failure) {
    return null;
  }
}
