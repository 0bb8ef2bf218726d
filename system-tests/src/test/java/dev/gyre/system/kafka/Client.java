package dev.gyre.system.kafka;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gyre.system.process.Child;
import dev.gyre.system.process.Patience;
import dev.gyre.system.process.Terminal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Kafka's clients as processes. A producer sends the {@code KEY:VALUE} lines of its input, and
 * succeeds if all were acknowledged. A consumer joins the group that is named after its topic,
 * prints values, and commits and leaves on SIGTERM.
 */
enum Client {
  JAVA_4,
  JAVA_3,
  KCAT,
  CONFLUENT_KAFKA,
  KAFKA_PYTHON;

  /** Debian's packages are for this interpreter, whichever comes first on the PATH. */
  private static final String PYTHON = "/usr/bin/python3";

  /** Skips the test if the client is missing. */
  void require(Terminal terminal) {
    switch (this) {
      case JAVA_4, JAVA_3 -> {}
      case KCAT -> require(terminal, "kcat", "kcat", "-V");
      case CONFLUENT_KAFKA ->
          require(terminal, "python3-confluent-kafka", PYTHON, "-c", "import confluent_kafka");
      case KAFKA_PYTHON ->
          require(
              terminal,
              "python3-kafka python3-lz4 python3-snappy python3-zstandard",
              PYTHON,
              "-c",
              "import kafka, lz4, snappy, zstandard");
    }
  }

  /** Whether a retry is stored once. */
  boolean isIdempotent() {
    return this != KAFKA_PYTHON;
  }

  Child produce(Terminal terminal, String servers, String topic, String codec) {
    return this == KCAT
        ? kcat(terminal, servers, "-P -K: -X enable.idempotence=true -z " + codec + " -t " + topic)
        : program(terminal, "produce", servers, topic, codec);
  }

  Child consume(Terminal terminal, String servers, String topic) {
    String options = "-u -X auto.offset.reset=earliest -X heartbeat.interval.ms=500";
    return this == KCAT
        ? kcat(terminal, servers, options + " -G " + topic + " " + topic)
        : program(terminal, "consume", servers, topic);
  }

  static Child feed(Child producer, List<String> values) {
    try {
      return producer.type(
          values.stream()
              .map(value -> ListenerTest.keyOf(value) + ":" + value + "\n")
              .collect(Collectors.joining()));
    } catch (IOException e) {
      throw new UncheckedIOException(producer.toString(), e);
    }
  }

  /** Sends SIGTERM and waits. The status says nothing, as a JVM's is then never 0. */
  static Child stop(Child child) {
    child.process().destroy();
    Patience.await("the end of " + child.command()).until(() -> !child.process().isAlive());
    return child;
  }

  private Child program(Terminal terminal, Object... arguments) {
    return switch (this) {
      case JAVA_4 -> new Jvm(terminal).start(LineClient.class.getName(), arguments);
      case JAVA_3 ->
          Jvm.withKafkaFrom(terminal, "kafka-3").start(LineClient.class.getName(), arguments);
      default -> {
        Path script = Terminal.CHECKOUT.resolve("system-tests/src/test/python/line_client.py");
        yield terminal.start(
            PYTHON, Stream.concat(Stream.of(script, this), Stream.of(arguments)).toArray());
      }
    };
  }

  /** Without -E, kcat ends when it has no connection for a moment, though the library goes on. */
  private static Child kcat(Terminal terminal, String servers, String options) {
    return terminal.start("kcat", (Object[]) ("-E -b " + servers + " " + options).split(" "));
  }

  private static void require(Terminal terminal, String packages, Object... probe) {
    assumeTrue(
        terminal.start("env", probe).process().onExit().join().exitValue() == 0,
        "This test needs these Debian packages: " + packages);
  }
}
