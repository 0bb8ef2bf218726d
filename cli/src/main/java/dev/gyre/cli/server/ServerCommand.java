package dev.gyre.cli.server;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.Shell;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;

/** A command that serves until it is told to stop, or until one of its servers fails. */
public abstract class ServerCommand implements Callable<Integer> {
  final Shell shell;
  private final CompletableFuture<Void> end = new CompletableFuture<>();
  private final List<CompletableFuture<Void>> servers = new ArrayList<>();

  ServerCommand(Shell shell) {
    this.shell = shell;
  }

  /** Starts the servers, calls {@link #watch} for each and then {@link #serve}, and closes them. */
  abstract void run() throws IOException, InterruptedException;

  @Override
  public final Integer call() throws IOException, InterruptedException {
    shell.stopRequests().get().thenRun(() -> end.complete(null));
    run();
    // Only now, since a fault may also strike during the last checkpoint.
    for (CompletableFuture<Void> server : servers) {
      try {
        server.join();
      } catch (CompletionException e) {
        Throwable fault = e.getCause() == null ? e : e.getCause();
        throw new CommandException(String.valueOf(fault.getMessage()), fault);
      }
    }
    return ExitCode.OK;
  }

  /** Adds a flag's value, if it has one, to those of {@code --set}. */
  static void add(Map<String, String> settings, String key, @Nullable String value) {
    if (value != null && settings.put(key, value) != null) {
      throw CommandException.wrongCall("Give --%1$s or --set %1$s=, not both.".formatted(key));
    }
  }

  /** Takes a server's end: it ends {@link #serve}, and if it is a failure, so is the command. */
  final void watch(CompletionStage<Void> stopped) {
    servers.add(stopped.toCompletableFuture());
    stopped.whenComplete((unused, failure) -> end.complete(null));
  }

  /** Says that the servers are ready, and waits for the end. */
  final void serve(String what, String... advice) {
    if (end.isDone()) {
      return;
    }
    List<String> lines = new ArrayList<>(List.of("ready: " + what));
    lines.addAll(List.of(advice));
    try {
      shell.print(lines);
    } catch (Shell.ReaderLeft e) {
      // Clients can use a server whose announcement nobody reads.
    }
    end.join();
  }
}
