package dev.gyre.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** Starts processes in one directory, and kills them when it is closed or the JVM ends. */
public final class Terminal implements AutoCloseable {
  public static final Path CHECKOUT =
      Path.of(System.getProperty("gyre.checkout", "..")).toAbsolutePath();
  public static final Path DISTRIBUTION = CHECKOUT.resolve("cli/target/gyre").normalize();
  static final Path BIN = DISTRIBUTION.resolve("bin");

  private final Path directory;
  private final Map<String, String> variables = new HashMap<>();
  private final List<Child> children = new CopyOnWriteArrayList<>();

  Terminal(Path directory) {
    this.directory = directory;
    export("JAVA_HOME", System.getProperty("java.home"));
    // A command that names no server must fail, and not find the developer's own cluster.
    export("GYRE_SERVER", "none given");
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  public Path directory() {
    return directory;
  }

  public void export(String name, Object value) {
    variables.put(name, value.toString());
  }

  /** Starts the distribution's {@code bin/gyre}. */
  public Child gyre(Object... arguments) {
    return start(BIN.resolve("gyre"), arguments);
  }

  /** Starts a line of bash, which fails if any command of a pipe does. */
  public Child shell(String line) {
    return start("bash", "-o", "pipefail", "-c", line);
  }

  /** Sends a signal, named as for {@code kill}, to children that have to be running. */
  void signal(String name, List<Child> targets) {
    var line = new StringBuilder("kill -" + name);
    for (Child target : targets) {
      // The id of a process that has ended may be a stranger's by now.
      assertThat(target.process().isAlive()).as(target::toString).isTrue();
      line.append(' ').append(target.process().pid());
    }
    shell(line.toString()).succeeds();
  }

  public Child start(Object program, Object... arguments) {
    List<String> command =
        Stream.concat(Stream.of(program), Arrays.stream(arguments)).map(Object::toString).toList();
    try {
      Path out = Files.createTempFile(directory, "process", ".out");
      Path err = Path.of(out + ".err");
      var builder =
          new ProcessBuilder(command)
              .directory(directory.toFile())
              .redirectOutput(out.toFile())
              .redirectError(err.toFile());
      builder.environment().keySet().removeIf(name -> name.matches("GYRE_.*|.*JAVA.*_OPTIONS"));
      // The usual port may be wanted by a Kafka on this machine.
      builder.environment().put("GYRE_CFG_KAFKA_PORT", "0");
      builder.environment().putAll(variables);
      var child = new Child(String.join(" ", command), builder.start(), out, err);
      children.add(child);
      return child;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    children.forEach(Child::kill);
    children.clear();
  }
}
