package dev.gyre.broker.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.store.JournalTarget;
import dev.gyre.broker.store.SegmentTarget;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Fuzzes each reader in a JVM with little memory. {@code -Dfuzz.seed} and {@code -Dfuzz.times} make
 * it another run and a longer one.
 */
@Tag("long")
class FuzzTest {
  private static final long SEED = Long.getLong("fuzz.seed", 1);
  private static final int TIMES = Integer.getInteger("fuzz.times", 1);

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path directory;

  @Test
  void frames() throws Exception {
    assertSurvives(FrameTarget.class, 100_000);
  }

  @Test
  void batches() throws Exception {
    assertSurvives(BatchTarget.class, 100_000);
  }

  @Test
  void journals() throws Exception {
    assertSurvives(JournalTarget.class, 2_000);
  }

  @Test
  void segmentsIndexesAndCheckpoints() throws Exception {
    assertSurvives(SegmentTarget.class, 15_000);
  }

  @Test
  void aReaderThatBelievesALengthIsFoundOut() throws Exception {
    assertThat(fuzz(Gullible.class, 100_000)).isNotZero();
    assertThat(output()).contains("OutOfMemoryError", "Gullible.read");
  }

  /** It asks for 128 MB at most. */
  public record Gullible(Path scratch) implements Target {
    @Override
    public List<byte[]> seeds() {
      return List.of(new byte[] {0, 0});
    }

    @Override
    public void read(byte[] input) throws IOException {
      var in = new DataInputStream(new ByteArrayInputStream(input));
      in.readFully(new byte[in.readUnsignedShort() << 11]);
    }
  }

  private void assertSurvives(Class<? extends Target> target, int runs) throws Exception {
    int status = fuzz(target, runs * TIMES);
    assertThat(status).as("seed %d, in %s:%n%s", SEED, directory, output()).isZero();
    assertThat(output()).contains("Done " + runs * TIMES + " runs");
  }

  private int fuzz(Class<? extends Target> target, int runs) throws Exception {
    Files.createDirectory(directory.resolve("corpus"));
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.startsWith("--add-"))
        .forEach(command::add);
    command.addAll(
        List.of(
            "-Xms512m",
            "-Xmx512m",
            "-Xmn16m",
            "-XX:MaxDirectMemorySize=64m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-OmitStackTraceInFastThrow",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
            "-cp",
            System.getProperty("java.class.path"),
            "com.code_intelligence.jazzer.Jazzer",
            "--target_class=" + Harness.class.getName(),
            "--target_args=" + target.getName() + " corpus",
            "--instrumentation_includes=dev.gyre.**",
            "--custom_hook_includes=dev.gyre.**",
            "-seed=" + SEED,
            "-runs=" + runs,
            "-reload=0",
            "-timeout=60",
            "-print_funcs=0",
            "corpus"));
    Process jazzer =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("output").toFile())
            .start();
    try {
      return jazzer.waitFor();
    } finally {
      jazzer.destroyForcibly();
    }
  }

  /** Without the line that it prints for each input that it keeps. */
  private String output() throws IOException {
    return Files.readString(directory.resolve("output"), StandardCharsets.ISO_8859_1)
        .replaceAll("(?m)^(#\\d+\\s|INFO: ).*\\R", "");
  }
}
