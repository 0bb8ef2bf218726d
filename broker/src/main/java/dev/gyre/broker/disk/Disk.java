package dev.gyre.broker.disk;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;

/**
 * Every sync that the broker makes goes through here, so a test can tell exactly what a power cut
 * would leave.
 */
public interface Disk {
  /** Makes the file's bytes durable, those written through a mapping included, but not its name. */
  void force(Path file, FileChannel channel) throws IOException;

  /** Makes the names in a directory durable. */
  void forceDirectory(Path directory) throws IOException;

  long usableBytes(Path directory) throws IOException;

  default void force(Path file) throws IOException {
    try (var channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      force(file, channel);
    }
  }

  /** Replaces a file durably. After a power cut it is whole, and either the old one or the new. */
  default void replace(Path file, byte[] content) throws IOException {
    install(stage(file, content), file);
  }

  /** The same for a file that only its owner may read, where the file system has such rights. */
  default void replacePrivately(Path file, byte[] content) throws IOException {
    Path staged = file.resolveSibling(file.getFileName() + ".next");
    // One that is left over may be open to others.
    Files.deleteIfExists(staged);
    if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.createFile(
          staged,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    }
    replace(file, content);
  }

  /** The half of {@link #replace} that takes space. If it fails, it can be tried again. */
  default Path stage(Path file, byte[] content) throws IOException {
    return Files.write(file.resolveSibling(file.getFileName() + ".next"), content);
  }

  default void install(Path staged, Path file) throws IOException {
    force(staged);
    Files.move(staged, file, StandardCopyOption.ATOMIC_MOVE);
    forceDirectory(requireNonNull(file.getParent()));
  }
}
