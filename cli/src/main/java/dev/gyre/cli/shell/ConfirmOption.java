package dev.gyre.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import picocli.CommandLine.Option;

/** The mixin of a command that cannot be undone. */
public final class ConfirmOption {
  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask. Needed without a terminal.")
  boolean yes;

  /** Refuses a call that could never be confirmed. The action reads like "Deleting orders". */
  public void checkPossible(Shell shell, String action) {
    if (!yes && !shell.terminal().getAsBoolean()) {
      throw CommandException.wrongCall(
          action + " cannot be undone, and there is no terminal to ask on. Add --yes.");
    }
  }

  /** Throws unless the user agrees. The check makes a mistyped call fail before the question. */
  public void beforeDeleting(Shell shell, Runnable check, String question) throws IOException {
    if (!yes) {
      check.run();
    }
    if (!confirms(shell, question)) {
      throw new CommandException("Nothing was deleted.");
    }
  }

  public boolean confirms(Shell shell, String question) throws IOException {
    if (yes) {
      return true;
    }
    shell.note(question + " This cannot be undone. [y/N]");
    String answer = new BufferedReader(new InputStreamReader(shell.in(), UTF_8)).readLine();
    return answer != null && answer.strip().matches("(?i)y|yes");
  }
}
