package dev.gyre.bench;

import dev.gyre.cli.shell.CommandException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A run's processes and its directory. Closing it, which a shutdown hook also does, kills the one
 * and deletes the other. Thread-safe.
 */
final class Workspace implements AutoCloseable {
  final Path directory;
  private final List<Process> processes = new ArrayList<>();
  private boolean closed;

  /** Makes a new directory under {@code parent}, and touches nothing else there. */
  Workspace(Path parent) throws IOException {
    directory =
        Files.createTempDirectory(Files.createDirectories(parent), "gyre-bench-").toAbsolutePath();
    Runtime.getRuntime().addShutdownHook(new Thread(this::close, "bench-cleanup"));
  }

  /** The path of a program of the JDK that this process runs on. */
  static String jdk(String program) {
    return Path.of(System.getProperty("java.home"), "bin", program).toString();
  }

  /** Starts a process, with all of its output in a log. */
  Child start(String name, ProcessBuilder command) throws IOException {
    return launch(name, command.redirectErrorStream(true).redirectOutput(log(name).toFile()));
  }

  /** Starts a process whose standard output the caller reads. */
  Child startPiped(String name, ProcessBuilder command) throws IOException {
    return launch(name, command.redirectError(Redirect.to(log(name).toFile())));
  }

  /** Runs a command to its end, and returns what it printed. */
  String run(String name, String... command) throws IOException {
    return start(name, new ProcessBuilder(command)).finish();
  }

  synchronized boolean isClosed() {
    return closed;
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    for (Process process : processes) {
      List<ProcessHandle> descendants = process.descendants().toList();
      process.destroyForcibly();
      descendants.forEach(ProcessHandle::destroyForcibly);
    }
    processes.forEach(process -> process.onExit().join());
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot delete " + directory + ".", e);
    }
  }

  /** Makes a file, unless the directory is being deleted. */
  synchronized Path newFile(String name) throws IOException {
    checkOpen();
    return Files.createFile(directory.resolve(name));
  }

  private synchronized Child launch(String name, ProcessBuilder command) throws IOException {
    checkOpen();
    processes.removeIf(process -> !process.isAlive());
    command.environment().put("JAVA_HOME", System.getProperty("java.home"));
    Process process = command.directory(directory.toFile()).start();
    processes.add(process);
    return new Child(name, process, log(name));
  }

  private void checkOpen() {
    if (closed) {
      throw new CommandException("Stopped before the end.");
    }
  }

  private Path log(String name) {
    return directory.resolve(name + ".log");
  }
}
