package dev.gyre.cli;

import dev.gyre.cli.shell.Shell;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

/** {@code gyre completion}. */
@Command(
    name = "completion",
    description = {
      "Print a script that completes commands in bash and zsh.",
      "Use it with: source <(gyre completion)"
    })
final class CompletionCommand implements Runnable {
  private final Shell shell;

  CompletionCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public void run() {
    shell.print(AutoComplete.bash("gyre", Gyre.withEveryCommand(shell)).lines().toList());
  }
}
