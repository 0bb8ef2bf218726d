package dev.gyre.cli.shell;

import dev.gyre.protocol.GyreException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Ends a command with a message for the user: exit code 1, or 2 for a wrong call. */
public final class CommandException extends RuntimeException {
  private final boolean wrongCall;

  public CommandException(String message) {
    this(message, null);
  }

  public CommandException(String message, @Nullable Throwable cause) {
    this(message, cause, false);
  }

  private CommandException(String message, @Nullable Throwable cause, boolean wrongCall) {
    super(message, cause);
    this.wrongCall = wrongCall;
  }

  public static CommandException wrongCall(String message) {
    return new CommandException(message, null, true);
  }

  /** Hands the user's values to code that checks them, and blames a refusal on the call. */
  public static <T> T checked(Supplier<T> use) {
    try {
      return use.get();
    } catch (IllegalArgumentException e) {
      throw new CommandException(String.valueOf(e.getMessage()), e, true);
    }
  }

  public static void requireAtLeast(long least, long value, String option) {
    if (value < least) {
      throw wrongCall("%s must be %s or more, not %s.".formatted(option, least, value));
    }
  }

  /** Any failure, in words for the user. */
  public static String describe(Exception failure) {
    if (failure instanceof NoSuchFileException missing) {
      return missing.getFile() + ": No such file or directory.";
    }
    if (failure instanceof AccessDeniedException denied) {
      return denied.getFile() + ": Permission denied.";
    }
    boolean foreseen =
        failure instanceof GyreException
            || failure instanceof CommandException
            || failure instanceof IOException;
    return foreseen && failure.getMessage() != null
        ? failure.getMessage()
        : "Unexpected " + failure + ". With --verbose, the stack trace is shown.";
  }

  public boolean isWrongCall() {
    return wrongCall;
  }
}
