package dev.gyre.system.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.cli.Gyre;
import dev.gyre.cli.shell.Shell;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A call of the {@code gyre} command in this process, without a terminal. */
record Ran(int exitCode, String out, String err) {

  static Ran gyre(Object... args) {
    var out = new ByteArrayOutputStream();
    var err = new StringWriter();
    var shell =
        new Shell(
            InputStream.nullInputStream(),
            out,
            new PrintWriter(err, true),
            Map.of(),
            UTF_8,
            () -> false,
            CompletableFuture::new);
    int exitCode = Gyre.run(shell, Stream.of(args).map(String::valueOf).toArray(String[]::new));
    return new Ran(exitCode, out.toString(UTF_8), err.toString());
  }

  Ran exits(int expected) {
    assertThat(exitCode).as("the exit code after %s", err).isEqualTo(expected);
    return this;
  }
}
