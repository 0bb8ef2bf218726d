package dev.gyre.protocol;

import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A failure with a stable code. Its message gives the cause and, where there is one, the remedy.
 */
public class GyreException extends RuntimeException {
  private final ErrorCode code;

  public GyreException(ErrorCode code, String message) {
    this(code, message, null);
  }

  public GyreException(ErrorCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  public ErrorCode code() {
    return code;
  }

  /** The failure behind what a future reported. Anything unforeseen counts as internal. */
  public static GyreException from(Throwable failure) {
    Throwable cause = failure.getCause();
    if (cause != null
        && (failure instanceof CompletionException || failure instanceof ExecutionException)) {
      return from(cause);
    }
    return failure instanceof GyreException known
        ? known
        : new GyreException(ErrorCode.INTERNAL, failure.toString(), failure);
  }

  /** Sets the thread's interrupt flag again, and describes the wait that was cut short. */
  public static GyreException interrupted(String waitingFor, InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new GyreException(
        ErrorCode.INTERRUPTED, "Interrupted while waiting for " + waitingFor + ".", cause);
  }
}
