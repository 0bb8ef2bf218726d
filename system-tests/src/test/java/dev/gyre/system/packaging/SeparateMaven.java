package dev.gyre.system.packaging;

import static dev.gyre.system.process.Terminal.CHECKOUT;

import dev.gyre.system.process.Terminal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs Maven on a project that is no part of Gyre's build, as if the clients had been installed.
 * Its repository holds the jars of this build, and links to the user's own for all else. So what it
 * downloads is kept for the next time, and nothing of Gyre's gets into the user's.
 */
final class SeparateMaven {
  static final String VERSION = System.getProperty("gyre.version");

  private static final List<String> MODULES =
      List.of("ring", "protocol", "client-core", "producer-client", "consumer-client");

  private final Terminal terminal;
  private final Path repository;

  SeparateMaven(Terminal terminal) throws IOException {
    this.terminal = terminal;
    repository = terminal.directory().resolve("repository");
    Path users = Path.of(System.getProperty("gyre.maven.repository"));
    linkAllBut("dev", users, repository);
    linkAllBut("gyre", Files.createDirectories(users.resolve("dev")), repository.resolve("dev"));
    install("gyre", "pom", CHECKOUT.resolve("pom.xml"));
    for (String module : MODULES) {
      String jar = "%s/target/gyre-%s-%s.jar".formatted(module, module, VERSION);
      install("gyre-" + module, "pom", CHECKOUT.resolve(module + "/pom.xml"));
      install("gyre-" + module, "jar", CHECKOUT.resolve(jar));
    }
  }

  /** Compiles a copy of the project, and returns that copy's {@code target} directory. */
  Path compile(Path project, String profile) {
    Path copy = terminal.directory().resolve(profile);
    terminal.start("cp", "-R", project, copy).succeeds();
    var arguments = new ArrayList<Object>(List.of("-B", "-q", "-f", copy, "-P", profile));
    arguments.addAll(List.of("-Dmaven.repo.local=" + repository, "-Dgyre.version=" + VERSION));
    if (Boolean.getBoolean("gyre.maven.offline")) {
      arguments.add("--offline");
    }
    Path settings = Path.of(System.getProperty("gyre.maven.settings"));
    if (Files.exists(settings)) {
      arguments.addAll(List.of("--settings", settings));
    }
    arguments.addAll(List.of("--log-file", "/dev/stderr", "compile"));
    terminal.export("MAVEN_OPTS", "-XX:TieredStopAtLevel=1");
    Path maven = Path.of(System.getProperty("gyre.maven.home"), "bin", "mvn");
    terminal.start(maven, arguments.toArray()).succeeds();
    return copy.resolve("target");
  }

  private void install(String artifact, String extension, Path file) throws IOException {
    Path directory = repository.resolve(Path.of("dev", "gyre", artifact, VERSION));
    Files.createDirectories(directory);
    Files.copy(file, directory.resolve("%s-%s.%s".formatted(artifact, VERSION, extension)));
  }

  private static void linkAllBut(String name, Path from, Path to) throws IOException {
    Files.createDirectories(to);
    try (Stream<Path> entries = Files.list(from)) {
      for (Path entry : entries.filter(path -> !path.endsWith(name)).toList()) {
        Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
      }
    }
  }
}
