package dev.gyre.client;

import org.jspecify.annotations.Nullable;

/** A value could not be turned into bytes, or bytes into a value. Trying again will not help. */
public final class SerdeException extends RuntimeException {
  public SerdeException(String message) {
    super(message);
  }

  public SerdeException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
