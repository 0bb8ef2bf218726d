package dev.gyre.broker.fuzz;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What Jazzer calls, in the JVM that {@link FuzzTest} starts. */
public final class Harness {
  /** The largest batch has to fit, with a copy. */
  private static final long FREE_HEAP_BYTES = 64 << 20;

  /** Jazzer needs a large heap to start. This takes it away again. */
  private static final List<byte[]> BALLAST = new ArrayList<>();

  private static Target target;

  private Harness() {}

  /** The arguments are the target's class, and the name of a directory to put its seeds in. */
  public static void fuzzerInitialize(String[] arguments) throws Exception {
    target =
        (Target)
            Class.forName(arguments[0])
                .getConstructor(Path.class)
                .newInstance(Files.createDirectory(Path.of("scratch")));
    int count = 0;
    for (byte[] seed : target.seeds()) {
      target.read(seed);
      Files.write(Path.of(arguments[1], "seed-" + count++), seed);
    }
    System.gc();
    for (long free = Runtime.getRuntime().freeMemory(); free > FREE_HEAP_BYTES; free -= 1 << 20) {
      BALLAST.add(new byte[1 << 20]);
    }
  }

  public static void fuzzerTestOneInput(byte[] input) {
    try {
      target.read(input);
    } catch (IOException | GyreException refusal) {
      if (refusal instanceof GyreException known && known.code() == ErrorCode.INTERNAL) {
        throw new AssertionError("The refusal is an accident", refusal);
      }
      for (Throwable cause = refusal; cause != null; cause = cause.getCause()) {
        if (cause instanceof Error error) {
          throw error;
        }
      }
    }
  }
}
