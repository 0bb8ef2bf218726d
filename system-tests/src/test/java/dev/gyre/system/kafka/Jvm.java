package dev.gyre.system.kafka;

import dev.gyre.system.process.Child;
import dev.gyre.system.process.Terminal;
import java.io.File;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts Java programs as processes. */
record Jvm(Terminal terminal, String classPath) {
  /** With the test's class path. */
  Jvm(Terminal terminal) {
    this(terminal, System.getProperty("java.class.path"));
  }

  /** With the jars that the build has put in a directory, in place of all of Kafka's. */
  static Jvm withKafkaFrom(Terminal terminal, String directory) {
    Path jars = Terminal.CHECKOUT.resolve("system-tests/target").resolve(directory);
    String kafka = Path.of("org", "apache", "kafka").toString();
    Stream<String> others =
        Stream.of(new Jvm(terminal).classPath.split(File.pathSeparator))
            .filter(entry -> !entry.contains(kafka));
    return new Jvm(
        terminal,
        Stream.concat(Stream.of(jars + File.separator + "*"), others)
            .collect(Collectors.joining(File.pathSeparator)));
  }

  Child start(String mainClass, Object... arguments) {
    Stream<Object> options =
        Stream.of(
            "-Xmx512m",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            mainClass);
    // Not an argument, since failures quote the command.
    terminal.export("CLASSPATH", classPath);
    return terminal.start(
        Path.of(System.getProperty("java.home"), "bin", "java"),
        Stream.concat(options, Stream.of(arguments)).toArray());
  }
}
