package dev.gyre.protocol.message;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;

/** The refusal of a request, or of one part of it. */
public record Failure(ErrorCode code, String message) implements Control {
  public static Failure of(GyreException cause) {
    return new Failure(cause.code(), String.valueOf(cause.getMessage()));
  }

  public GyreException toException() {
    return new GyreException(code, message);
  }

  static Failure read(FieldReader in) {
    return new Failure(ErrorCode.of(in.getInt()), in.getString());
  }

  @Override
  public void write(FieldWriter out) {
    out.putInt(code.number()).putString(message);
  }
}
