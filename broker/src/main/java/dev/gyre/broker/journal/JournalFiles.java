package dev.gyre.broker.journal;

import dev.gyre.broker.disk.Disk;
import dev.gyre.broker.disk.FileOps;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The journal's files. Each is filled with zeros before its first use, so that a sync has no file
 * system metadata to write, and is used again once a checkpoint has passed it. Thread-safe.
 */
final class JournalFiles implements Closeable {
  private static final String SUFFIX = ".journal";
  private static final ByteBuffer ZEROS = FileOps.allocateAligned(FileOps.HUGE_PAGE_BYTES);

  /** Small, because an acknowledgement may have to wait for one such write and its sync. */
  private static final int FILL_STEP_BYTES = 512 << 10;

  private final Disk disk;
  private final Path directory;
  private final int fileBytes;
  private final ExecutorService preparer =
      Executors.newSingleThreadExecutor(task -> new Thread(task, "gyre-journal-files"));

  /** The latest to be freed first, so that those which are not needed stay unused. */
  private final ArrayDeque<Free> free = new ArrayDeque<>();

  private final ArrayDeque<Full> full = new ArrayDeque<>();
  private @Nullable Future<Path> preparing;

  private record Free(Path file, long sinceNanos) {}

  private record Full(Path file, long endPosition) {}

  /** Takes over the files in the directory. Nothing in them may be needed any more. */
  JournalFiles(Disk disk, Path directory, int fileBytes, int maxFiles) throws IOException {
    this.disk = disk;
    this.directory = directory;
    this.fileBytes = fileBytes;
    for (Path file : list(directory)) {
      if (free.size() < maxFiles && Files.size(file) == fileBytes) {
        // The last run may have been killed before it synced this one.
        disk.force(file);
        free.add(new Free(file, System.nanoTime()));
      } else {
        Files.delete(file);
      }
    }
    disk.forceDirectory(directory);
  }

  static List<Path> list(Path directory) throws IOException {
    return FileOps.list(directory).stream()
        .filter(file -> file.toString().endsWith(SUFFIX))
        .toList();
  }

  /** A file to write from its start. Another is prepared meanwhile if this was the last. */
  Path take() throws IOException, InterruptedException {
    Future<Path> taken;
    synchronized (this) {
      if (!free.isEmpty()) {
        taken = CompletableFuture.completedFuture(free.remove().file);
      } else {
        taken = preparing != null ? preparing : preparer.submit(this::prepare);
        preparing = null;
      }
      if (free.isEmpty() && preparing == null) {
        preparing = preparer.submit(this::prepare);
      }
    }
    try {
      return awaitPrepared(taken);
    } catch (IOException longAgo) {
      // The disk may have had no room when that was tried.
      return awaitPrepared(preparer.submit(this::prepare));
    }
  }

  synchronized void retire(Path file, long endPosition) {
    full.add(new Full(file, endPosition));
  }

  /** Keeps the frame that ends at the position, so a replay can tell that nothing is missing. */
  synchronized void releaseBefore(long position) {
    var released = new ArrayDeque<Free>();
    while (!full.isEmpty() && full.getFirst().endPosition < position) {
      released.push(new Free(full.remove().file, System.nanoTime()));
    }
    // Among themselves they keep their order, which is likely their order on the disk.
    released.forEach(free::push);
  }

  /** Deletes the files that have been free since the given time, but for one. */
  void deleteFreeSince(long nanos) throws IOException {
    for (Path file; (file = takeFreeSince(nanos)) != null; ) {
      Files.delete(file);
    }
  }

  private synchronized @Nullable Path takeFreeSince(long nanos) {
    return free.size() > 1 && free.getLast().sinceNanos - nanos <= 0
        ? free.removeLast().file
        : null;
  }

  /** The files that no checkpoint has released, not counting the one being written. */
  synchronized int fullCount() {
    return full.size();
  }

  @Override
  public void close() throws IOException {
    preparer.shutdown();
    try {
      preparer.awaitTermination(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while closing the journal");
    }
  }

  private static Path awaitPrepared(Future<Path> file) throws IOException, InterruptedException {
    try {
      return file.get();
    } catch (ExecutionException e) {
      throw new IOException("Cannot prepare a journal file: " + e.getCause(), e);
    }
  }

  private Path prepare() throws IOException {
    Path file =
        IntStream.iterate(0, n -> n + 1)
            .mapToObj(n -> directory.resolve(n + SUFFIX))
            .filter(Files::notExists)
            .findFirst()
            .orElseThrow();
    Files.createFile(file);
    try (FileChannel channel = FileOps.openDirect(file)) {

      for (int at = 0; at < fileBytes; at += FILL_STEP_BYTES) {
        FileOps.writeFully(channel, ZEROS.slice(0, Math.min(FILL_STEP_BYTES, fileBytes - at)), at);
        disk.force(file, channel);
      }
    } catch (IOException e) {
      Files.delete(file);
      throw e;
    }
    disk.forceDirectory(directory);
    return file;
  }
}
