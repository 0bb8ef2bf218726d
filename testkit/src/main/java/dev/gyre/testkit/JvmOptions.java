package dev.gyre.testkit;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;

/** Without its options Chronicle fails late, on another thread, and does not say what it lacks. */
final class JvmOptions {
  private JvmOptions() {}

  static void check(Module broker) {
    Module base = Object.class.getModule();
    Stream<String> closed =
        Stream.of("java.lang.reflect", "sun.nio.ch")
            .filter(name -> !base.isOpen(name, broker))
            .map("--add-opens=java.base/%s=ALL-UNNAMED"::formatted);
    Stream<String> hidden =
        Stream.of("jdk.internal.ref")
            .filter(name -> !base.isExported(name, broker))
            .map("--add-exports=java.base/%s=ALL-UNNAMED"::formatted);
    String missing = Stream.concat(closed, hidden).collect(joining(" "));
    if (!missing.isEmpty()) {
      throw new IllegalStateException(
          "A broker needs JVM options that this JVM lacks. Add them to Maven's argLine or Gradle's jvmArgs: "
              + missing);
    }
  }
}
