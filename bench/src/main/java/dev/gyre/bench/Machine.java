package dev.gyre.bench;

import com.sun.management.OperatingSystemMXBean;
import dev.gyre.cli.shell.CommandException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Brings the machine into the same state before every round. */
final class Machine {
  static final long MAX_DATA_BYTES = 20_000_000_000L;

  private static final Duration WINDOW = Duration.ofMillis(200);
  private static final Duration IDLE_CPU_PER_WINDOW = Duration.ofMillis(20);
  private static final int MAX_WINDOWS = 100;

  private final Workspace workspace;
  private final Supplier<Duration> cpu;
  private final Duration idleCpuPerWindow;
  private final ByteBuffer block = ByteBuffer.allocateDirect(1 << 20);

  /** {@code cpu} is the time that both systems have used, with so many brokers each. */
  Machine(Workspace workspace, Supplier<Duration> cpu, int brokers) {
    this.workspace = workspace;
    this.cpu = cpu;
    idleCpuPerWindow = IDLE_CPU_PER_WINDOW.multipliedBy(brokers);
  }

  /**
   * Lets both systems finish their deleting and compiling, and writes out all dirty pages. A
   * checkpoint or a writeback that comes later then has nothing left to write.
   */
  void settle() throws IOException {
    awaitIdle();
    workspace.run("sync", "sync");
    awaitIdle();
  }

  /** Fails if a round that writes so much, and its scratch file, could pass the limit on data. */
  void checkRoom(long roundBytes) throws IOException {
    long used = dataBytes();
    if (used + 2 * roundBytes > MAX_DATA_BYTES) {
      throw new CommandException(
          "The run holds %d MB, and its next round could take that past %d MB. Lower --round-size."
              .formatted(used / 1_000_000, MAX_DATA_BYTES / 1_000_000));
    }
  }

  /**
   * Writes and deletes a file. A virtual machine may hand free pages back to its host, and writing
   * into those is so slow that it hides every difference. The pages that this frees are fast.
   */
  void warmPageCache(long bytes) throws IOException {
    Path scratch = workspace.newFile("scratch");
    try (FileChannel file = FileChannel.open(scratch, StandardOpenOption.WRITE)) {
      for (long written = 0; written < bytes; ) {
        written += file.write(block.clear());
      }
    }
    Files.delete(scratch);
  }

  static String describe(Path data) throws IOException {
    var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    return String.format(
        Locale.ROOT,
        "%d cores (%s), %.0f GB of memory, %s, %s %s",
        system.getAvailableProcessors(),
        processor(),
        system.getTotalMemorySize() / (double) (1 << 30),
        Files.getFileStore(data).type(),
        system.getName(),
        system.getVersion());
  }

  private static String processor() throws IOException {
    Path info = Path.of("/proc/cpuinfo");
    try (Stream<String> lines = Files.exists(info) ? Files.lines(info) : Stream.empty()) {
      return lines
          .filter(line -> line.startsWith("model name"))
          .map(line -> line.substring(line.indexOf(':') + 1).strip())
          .findFirst()
          .orElse(System.getProperty("os.arch"));
    }
  }

  /**
   * Deleting files waits for the disk and takes little CPU, so the data must also stop shrinking.
   * It gives up in the end: a system that is never idle shows as a disturbed round.
   */
  private void awaitIdle() throws IOException {
    for (int i = 0; i < MAX_WINDOWS; i++) {
      long bytesBefore = dataBytes();
      Duration cpuBefore = cpu.get();
      LockSupport.parkNanos(WINDOW.toNanos());
      if (cpu.get().minus(cpuBefore).compareTo(idleCpuPerWindow) <= 0
          && dataBytes() >= bytesBefore) {
        return;
      }
    }
  }

  private long dataBytes() throws IOException {
    // du complains, but still counts, when a file is deleted under it.
    String kilobytes = workspace.run("du", "sh", "-c", "du -sk . 2>/dev/null | cut -f 1");
    return Long.parseLong(kilobytes.strip()) << 10;
  }
}
