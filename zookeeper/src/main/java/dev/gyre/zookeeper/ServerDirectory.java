package dev.gyre.zookeeper;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** An embedded server's data directory, held against other servers for as long as it is open. */
final class ServerDirectory implements Closeable {
  /** Where ZooKeeper keeps its snapshots and logs. */
  private static final String STATE = "version-2";

  // Closing any channel on a file releases the whole process's lock on it, so a second server in
  // this process must be refused before it opens one.
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel lockFile;

  private ServerDirectory(Path path, FileChannel lockFile) {
    this.path = path;
    this.lockFile = lockFile;
  }

  static ServerDirectory lock(Path data) throws IOException {
    if (Files.exists(data) && !Files.isDirectory(data)) {
      throw new IOException("ZooKeeper cannot keep its data in " + data + ": not a directory.");
    }
    if (!Files.isDirectory(data)) {
      Files.createDirectories(data);
    }
    Path path = data.toRealPath();
    if (!HELD.add(path)) {
      throw inUse(data);
    }
    try {
      createPrivately(path.resolve(STATE));
      FileChannel lockFile = FileChannel.open(path.resolve("lock"), CREATE, WRITE);
      if (lockFile.tryLock() == null) {
        lockFile.close();
        throw inUse(data);
      }
      return new ServerDirectory(path, lockFile);
    } catch (IOException e) {
      HELD.remove(path);
      throw e;
    }
  }

  Path path() {
    return path;
  }

  /** ZooKeeper syncs its files, but not the directories that it creates to hold them. */
  void sync() throws IOException {
    for (Path directory : new Path[] {path.resolve(STATE), path, path.resolve("..")}) {
      try (FileChannel channel = FileChannel.open(directory, READ)) {
        channel.force(true);
      }
    }
  }

  @Override
  public void close() throws IOException {
    try {
      lockFile.close();
    } finally {
      HELD.remove(path);
    }
  }

  /** The state has users' verifiers, and ZooKeeper would leave it open to all. */
  private static void createPrivately(Path state) throws IOException {
    if (!Files.exists(state)
        && state.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.createDirectories(
          state,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
  }

  private static IOException inUse(Path data) {
    return new IOException(
        "Another ZooKeeper server is using " + data + ". Stop it, or choose another directory.");
  }
}
