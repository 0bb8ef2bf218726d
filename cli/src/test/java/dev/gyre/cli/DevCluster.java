package dev.gyre.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Three brokers of {@code gyre dev} that all test classes share. Topics are not auto-created. */
public final class DevCluster implements BeforeAllCallback {
  private static final AtomicInteger TOPICS = new AtomicInteger();

  private String servers;

  private record Running(Path data, Call dev) implements AutoCloseable {
    static Running start() {
      try {
        Path data = Files.createTempDirectory("gyre-cli");
        return new Running(
            data,
            Call.gyre(
                "dev",
                "--data",
                data.toString(),
                "--port",
                "0",
                "--set",
                "auto-create-topics=false"));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void close() throws IOException {
      dev.close();
      try (Stream<Path> files = Files.walk(data)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    servers =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .getOrComputeIfAbsent(Running.class, type -> Running.start(), Running.class)
            .dev()
            .awaitReady();
  }

  public String servers() {
    return servers;
  }

  public Call gyre(String... args) {
    return Call.gyre(
        Stream.concat(Stream.of(args), Stream.of("--server", servers)).toArray(String[]::new));
  }

  public String newTopic(int partitions) {
    String name = "topic-" + TOPICS.incrementAndGet();
    gyre("topic", "create", name, "--partitions", "" + partitions).succeeds();
    return name;
  }

  /** What the topic holds now, as text. */
  public String read(String topic, String... options) {
    return gyre(Stream.concat(Stream.of("consume", topic, "--until-end"), Stream.of(options))
            .toArray(String[]::new))
        .succeeds()
        .out();
  }
}
