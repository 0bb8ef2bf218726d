package dev.gyre.producer;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import org.jspecify.annotations.Nullable;

/** A record has no receipt. It tells whether sending the record again could store it twice. */
public final class SendException extends GyreException {
  private final String reason;
  private final boolean mayBeStored;

  SendException(ErrorCode code, String reason, boolean mayBeStored, @Nullable Throwable cause) {
    super(
        code,
        reason + (mayBeStored ? " The record may have been stored." : " Nothing was stored."),
        cause);
    this.reason = reason;
    this.mayBeStored = mayBeStored;
  }

  /** False only when the record is in no log and never will be. */
  public boolean mayBeStored() {
    return mayBeStored;
  }

  /** The message without its last sentence, which says what became of the record. */
  public String reason() {
    return reason;
  }
}
