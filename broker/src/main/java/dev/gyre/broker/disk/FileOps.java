package dev.gyre.broker.disk;

import com.sun.nio.file.ExtendedOpenOption;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** Whole reads, writes and deletions, which the JDK leaves to loops. */
public final class FileOps {
  /** The unit of direct I/O: positions, lengths and memory addresses are multiples of it. */
  public static final int BLOCK_BYTES = 4096;

  public static final int HUGE_PAGE_BYTES = 2 << 20;

  private static final int DELETE_TRIES = 100;

  private FileOps() {}

  /** Opens a file for writes that bypass the page cache, where the file system has those. */
  public static FileChannel openDirect(Path file) throws IOException {
    try {
      if (BLOCK_BYTES % Files.getFileStore(file).getBlockSize() == 0) {
        return FileChannel.open(file, StandardOpenOption.WRITE, ExtendedOpenOption.DIRECT);
      }
    } catch (IOException | UnsupportedOperationException noDirectIo) {
      // Any other fault shows again below.
    }
    return FileChannel.open(file, StandardOpenOption.WRITE);
  }

  /**
   * Zeroed memory that direct I/O can write from. A large buffer starts on a huge page, which
   * bin/gyre asks malloc for: a write then reaches the disk in one piece instead of one per 4 KB,
   * and that doubles what a virtual disk takes.
   */
  public static ByteBuffer allocateAligned(int bytes) {
    int alignment = bytes < HUGE_PAGE_BYTES ? BLOCK_BYTES : HUGE_PAGE_BYTES;
    return ByteBuffer.allocateDirect(bytes + alignment).alignedSlice(alignment).slice(0, bytes);
  }

  public static void writeFully(FileChannel channel, ByteBuffer bytes, long position)
      throws IOException {
    for (long at = position; bytes.hasRemaining(); ) {
      at += channel.write(bytes, at);
    }
  }

  /** Fills the buffer, or as much of it as the file has bytes for, and flips it. */
  public static ByteBuffer read(FileChannel channel, ByteBuffer into, long position)
      throws IOException {
    int count = 0;
    for (long at = position; into.hasRemaining() && count >= 0; at += count) {
      count = channel.read(into, at);
    }
    return into.flip();
  }

  /** The directory's entries by name; none if it does not exist. */
  public static List<Path> list(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.sorted().toList();
    }
  }

  /** A fault in words. The JDK's own message is often only a path. */
  public static String describe(IOException fault) {
    return fault instanceof FileSystemException
        ? fault.getClass().getSimpleName() + ": " + fault.getMessage()
        : String.valueOf(fault.getMessage());
  }

  /** Another thread may be deleting the same files, or adding a last few before it notices. */
  public static void deleteTree(Path root) throws IOException {
    for (int triesLeft = DELETE_TRIES - 1; ; triesLeft--) {
      try {
        for (Path entry : list(root)) {
          deleteTree(entry);
        }
        Files.deleteIfExists(root);
        return;
      } catch (NoSuchFileException gone) {
        return;
      } catch (DirectoryNotEmptyException refilled) {
        if (triesLeft == 0) {
          throw refilled;
        }
      }
    }
  }
}
