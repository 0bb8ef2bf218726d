package dev.gyre.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gyre.cli.shell.Shell;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.ToIntFunction;

/** One command line, run in this process on a thread of its own. Closing it stops it. */
public final class Call implements AutoCloseable {
  private final ByteArrayOutputStream captured = new ByteArrayOutputStream();
  private final StringWriter err = new StringWriter();
  private final CompletableFuture<Void> stop = new CompletableFuture<>();
  private final ToIntFunction<Shell> command;
  private InputStream in = InputStream.nullInputStream();
  private OutputStream out = captured;
  private Map<String, String> environment = Map.of();
  private boolean terminal;
  private CompletableFuture<Integer> exit;

  public Call(ToIntFunction<Shell> command) {
    this.command = command;
  }

  public static Call gyre(String... args) {
    return new Call(shell -> Gyre.run(shell, args));
  }

  public Call input(String text) {
    return input(text.getBytes(UTF_8));
  }

  public Call input(byte[] bytes) {
    return input(new ByteArrayInputStream(bytes));
  }

  public Call input(InputStream stream) {
    in = stream;
    return this;
  }

  public Call output(OutputStream stream) {
    out = stream;
    return this;
  }

  public Call environment(Map<String, String> variables) {
    environment = variables;
    return this;
  }

  public Call onTerminal() {
    terminal = true;
    return this;
  }

  public Call start() {
    if (exit == null) {
      var shell =
          new Shell(
              in, out, new PrintWriter(err, true), environment, UTF_8, () -> terminal, () -> stop);
      exit =
          CompletableFuture.supplyAsync(
              () -> command.applyAsInt(shell), task -> new Thread(task).start());
    }
    return this;
  }

  public Call exits(int code) {
    assertThat(start().exit.orTimeout(2, TimeUnit.MINUTES).join())
        .as("exit code; stderr: %s", err)
        .isEqualTo(code);
    return this;
  }

  public Call succeeds() {
    return exits(0);
  }

  /** Does what SIGTERM does. */
  public Call stop() {
    stop.complete(null);
    return this;
  }

  public Call awaitOutput(String text) {
    start();
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(() -> out().contains(text) || exit.isDone());
    assertThat(out()).as("stdout; stderr: %s", err).contains(text);
    return this;
  }

  public Call awaitError(String text) {
    start();
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofMinutes(1))
        .until(() -> err().contains(text) || exit.isDone());
    assertThat(err()).contains(text);
    return this;
  }

  /**
   * Waits for a server's ready line, and returns the addresses in it that are for Gyre's clients.
   */
  public String awaitReady() {
    String line = awaitOutput("\n").out().lines().findFirst().orElseThrow();
    assertThat(line).startsWith("ready");
    return line.replaceFirst(".*? on (\\S+?)(, Kafka on .*)?$", "$1");
  }

  public byte[] bytes() {
    return captured.toByteArray();
  }

  public String out() {
    return captured.toString(UTF_8);
  }

  public String err() {
    return err.toString();
  }

  public JsonNode json() throws IOException {
    return new ObjectMapper().readTree(bytes());
  }

  @Override
  public void close() {
    if (exit != null) {
      stop().exit.orTimeout(2, TimeUnit.MINUTES).join();
    }
  }
}
