package dev.gyre.cli.access;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.Shell;
import dev.gyre.protocol.security.Secret;
import java.io.Console;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The mixin that says how a user is to log in. No option takes the password itself. */
final class NewPassword {
  private static final String VARIABLE = "GYRE_NEW_PASSWORD";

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

  /** Empty for a user that is to have none. */
  Optional<Secret> read(Shell shell, String user) {
    if (certificateOnly && file != null) {
      throw CommandException.wrongCall("Give --new-password-file or --certificate-only, not both.");
    }
    return certificateOnly
        ? Optional.empty()
        : Secret.find(file, VARIABLE, shell.environment()).or(() -> Optional.of(ask(shell, user)));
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
