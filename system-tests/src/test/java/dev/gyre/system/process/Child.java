package dev.gyre.system.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/** A process whose output goes to files, so that it never waits for the test to read. */
public record Child(String command, Process process, Path outFile, Path errFile) {
  /** Enough for a build on a busy machine. No test waits this long unless it is failing. */
  private static final Duration PATIENCE = Duration.ofMinutes(4);

  public String out() {
    return read(outFile);
  }

  public String err() {
    return read(errFile);
  }

  public Child type(String text) throws IOException {
    process.getOutputStream().write(text.getBytes(UTF_8));
    process.getOutputStream().flush();
    return this;
  }

  public Child endInput() throws IOException {
    process.getOutputStream().close();
    return this;
  }

  public Child awaitReady() {
    return awaitLine(line -> line.startsWith("ready"));
  }

  public Child awaitLine(Predicate<String> wanted) {
    patiently(() -> !process.isAlive() || out().lines().anyMatch(wanted));
    assertThat(out().lines()).as(this::toString).anyMatch(wanted);
    return this;
  }

  public Child exitsWith(int status) {
    patiently(() -> !process.isAlive());
    assertThat(process.exitValue()).as(this::toString).isEqualTo(status);
    return this;
  }

  public Child succeeds() {
    return exitsWith(0);
  }

  /** Expects a failure that is put in words, and returns them. */
  public String refusal() {
    exitsWith(1);
    assertThat(out()).isEmpty();
    assertThat(err()).doesNotContain("\tat ");
    return err();
  }

  /** Sends SIGTERM, and expects a clean exit. */
  public void stop() {
    process.destroy();
    succeeds();
  }

  /** Sends SIGKILL, also to what the process has started. */
  public void kill() {
    // The id of a process that has ended may be a stranger's by now.
    if (process.isAlive()) {
      var descendants = process.descendants().toList();
      process.destroyForcibly().onExit().join();
      descendants.forEach(ProcessHandle::destroyForcibly);
    }
  }

  @Override
  public String toString() {
    return command + "\n" + err();
  }

  private void patiently(Callable<Boolean> condition) {
    await(command + ", logging to " + errFile)
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(20))
        .until(condition);
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
