package dev.gyre.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.cli.shell.CommandException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;

/** A process that the run has started, and the file that takes its messages. */
record Child(String name, Process process, Path log) {
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final Duration RECHECK = Duration.ofMillis(10);
  private static final int LOG_LINES_SHOWN = 25;

  /** Something to wait for. */
  interface Condition extends Callable<Boolean> {
    @Override
    Boolean call() throws IOException;
  }

  /** The CPU time of all its threads so far, in user and kernel mode. */
  Duration cpu() {
    return process
        .info()
        .totalCpuDuration()
        .filter(unused -> process.isAlive())
        .orElseThrow(() -> failure("has exited"));
  }

  /** Waits for something that the process should bring about before it exits. */
  void await(String what, Condition condition) throws IOException {
    await(what, RECHECK, condition);
  }

  void await(String what, Duration recheck, Condition condition) throws IOException {
    long start = System.nanoTime();
    while (true) {
      boolean alive = process.isAlive();
      if (condition.call()) {
        return;
      }
      if (!alive) {
        throw failure("exited before " + what);
      }
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw failure("let %d minutes pass without %s".formatted(PATIENCE.toMinutes(), what));
      }
      LockSupport.parkNanos(recheck.toNanos());
    }
  }

  /** Waits for a successful exit, and returns what it printed. */
  String finish() throws IOException {
    await("finishing", () -> !process.isAlive());
    if (process.exitValue() != 0) {
      throw failure("exited with code " + process.exitValue());
    }
    return output();
  }

  String output() throws IOException {
    return new String(Files.readAllBytes(log), UTF_8);
  }

  /** The log is deleted with the run's data, so its end goes into the message. */
  CommandException failure(String what) {
    try {
      List<String> lines = output().lines().toList();
      List<String> last = lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size());
      return new CommandException(
          "%s %s. Its log ends:\n%s".formatted(name, what, String.join("\n", last)));
    } catch (IOException e) {
      return new CommandException(name + " " + what + ".", e);
    }
  }
}
