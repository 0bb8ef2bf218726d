package dev.gyre.cli.access;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.Shell;
import dev.gyre.client.UserAdmin;
import dev.gyre.protocol.security.Secret;
import java.io.Console;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The mixin that names a user, and says how it is to log in. No option takes the password itself.
 */
final class NewLogin {
  private static final String VARIABLE = "GYRE_NEW_PASSWORD";

  /** What a command does if there is a password. */
  interface WithPassword {
    List<Integer> apply(UserAdmin users, String user, String password);
  }

  @Parameters(paramLabel = "USER", description = "The user's name.")
  String user = "";

  @Option(
      names = "--new-password-file",
      paramLabel = "FILE",
      description =
          "Holds the user's password. Default: GYRE_NEW_PASSWORD, or else it is asked for.")
  @Nullable Path file;

  @Option(
      names = "--certificate-only",
      description = "No password: the user logs in by a certificate that has its name.")
  boolean certificateOnly;

  /** Gets the password now, before anything is connected, and returns the change to make. */
  Function<UserAdmin, List<Integer>> read(
      Shell shell, WithPassword with, BiFunction<UserAdmin, String, List<Integer>> without) {
    if (certificateOnly && file != null) {
      throw CommandException.wrongCall("Give --new-password-file or --certificate-only, not both.");
    }
    if (certificateOnly) {
      return users -> without.apply(users, user);
    }
    Secret password =
        Secret.find(file, VARIABLE, shell.environment()).orElseGet(() -> ask(shell, user));
    return users -> with.apply(users, user, password.reveal());
  }

  // The shell says whether there is a terminal. Before Java 22 there may be no console either.
  @SuppressWarnings("SystemConsoleNull")
  private static Secret ask(Shell shell, String user) {
    Console console = System.console();
    if (!shell.terminal().getAsBoolean() || console == null) {
      throw CommandException.wrongCall(
          "There is no terminal to ask for the password on. Give --new-password-file, set "
              + VARIABLE
              + ", or add --certificate-only.");
    }
    Secret first = typed(console.readPassword("New password for %s: ", user));
    if (!first.equals(typed(console.readPassword("Once more: ")))) {
      throw new CommandException("The two passwords differ. Nothing was changed.");
    }
    return first;
  }

  private static Secret typed(char @Nullable [] line) {
    return Secret.of(line == null ? "" : new String(line), "the password");
  }
}
