package dev.gyre.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/** Takes Flight Recorder recordings of Gyre's brokers and client. */
final class Profiler {
  /** Without these, a sample is blamed on the nearest safepoint. */
  static final List<String> JVM_OPTIONS =
      List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints");

  private static final String NAME = "name=bench";

  private final Workspace workspace;
  private final Path directory;
  private final List<Child> targets;

  Profiler(Workspace workspace, Contender gyre, Path directory) throws IOException {
    this.workspace = workspace;
    this.directory = Files.createDirectories(directory).toAbsolutePath();
    targets = Stream.concat(gyre.cluster().brokers().stream(), Stream.of(gyre.worker())).toList();
    // A JVM's first recording throws its compiled code away, so that has to precede the warm-up.
    start();
    for (Child target : targets) {
      tell(target, "JFR.stop", NAME);
    }
  }

  void start() throws IOException {
    for (Child target : targets) {
      tell(
          target,
          "JFR.start",
          NAME,
          "settings=profile",
          "jdk.ExecutionSample#period=2ms",
          "jdk.NativeMethodSample#period=2ms");
    }
  }

  void save(String row) throws IOException {
    for (Child target : targets) {
      // jcmd splits its arguments again, so it is given a plain name in the working directory.
      String name = row + target.name().replace("gyre", "") + ".jfr";
      tell(target, "JFR.stop", NAME, "filename=" + name);
      Files.move(
          workspace.directory.resolve(name),
          directory.resolve(name),
          StandardCopyOption.REPLACE_EXISTING);
    }
  }

  private void tell(Child target, String... words) throws IOException {
    String pid = Long.toString(target.process().pid());
    workspace.run("jcmd", Workspace.jdk("jcmd"), pid, String.join(" ", words));
  }
}
