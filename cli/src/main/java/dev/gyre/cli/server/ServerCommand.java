package dev.gyre.cli.server;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.Shell;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine.ExitCode;

/** A command that serves until it is told to stop, or until one of its servers fails. */
public abstract class ServerCommand implements Callable<Integer> {
  final Shell shell;
  private final CompletableFuture<Void> end = new CompletableFuture<>();

  ServerCommand(Shell shell) {
    this.shell = shell;
  }

  /** Starts the servers, calls {@link #serve}, and closes them. */
  abstract void run() throws IOException, InterruptedException;

  @Override
  public final Integer call() throws IOException, InterruptedException {
    endWith(shell.stopRequests().get());
    run();
    return ExitCode.OK;
  }

  /** Ends {@link #serve} when this completes, and fails it if this fails. */
  final void endWith(CompletionStage<Void> event) {
    event.whenComplete(
        (unused, failure) -> {
          if (failure == null) {
            end.complete(null);
          } else {
            end.completeExceptionally(failure);
          }
        });
  }

  /** Says that the servers are ready, and waits for the end. */
  final void serve(String what, String... advice) throws InterruptedException {
    List<String> lines = new ArrayList<>(List.of("ready: " + what));
    lines.addAll(List.of(advice));
    try {
      shell.print(lines);
    } catch (Shell.ReaderLeft e) {
      // Clients can use a server whose announcement nobody reads.
    }
    try {
      end.get();
    } catch (ExecutionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new CommandException(String.valueOf(cause.getMessage()), cause);
    }
  }
}
