package dev.gyre.broker.store;

import dev.gyre.broker.disk.Disk;
import dev.gyre.broker.disk.FileOps;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A broker's directory, locked against every other process.
 *
 * <pre>
 * lock
 * identity                            written last, when the directory is first used
 * checkpoint                          all that is known up to a journal position
 * journal/N.journal
 * partitions/TOPIC-N.COPY/OFFSET/     a segment: one Chronicle queue, and its index
 * </pre>
 */
public final class DataDirectory implements Closeable {
  /** Closing any descriptor of a file drops the process's lock on it, so none is opened twice. */
  private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

  private final Path root;
  private final Disk disk;
  private final FileChannel lock;

  private DataDirectory(Path root, Disk disk, FileChannel lock) {
    this.root = root;
    this.disk = disk;
    this.lock = lock;
  }

  /** Locks the directory, which it creates if need be. */
  public static DataDirectory lock(Path path, Disk disk) throws IOException {
    create(path.toAbsolutePath(), disk);
    Path root = path.toRealPath();
    if (!LOCKED.add(root)) {
      throw inUse();
    }
    FileChannel lock = null;
    try {
      lock =
          FileChannel.open(
              root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (lock.tryLock() == null) {
        throw inUse();
      }
      return new DataDirectory(root, disk, lock);
    } catch (IOException e) {
      if (lock != null) {
        lock.close();
      }
      LOCKED.remove(root);
      throw e;
    }
  }

  static boolean hasIdentity(Path root) {
    return Files.exists(root.resolve("identity"));
  }

  /** Empty if the directory has never been used. */
  public Optional<Identity> identity() throws IOException {
    if (hasIdentity(root)) {
      return Optional.of(Identity.read(root.resolve("identity")));
    }
    if (!FileOps.list(partitions()).isEmpty() || !FileOps.list(journal()).isEmpty()) {
      throw new IOException("It holds data, but its identity file is missing");
    }
    return Optional.empty();
  }

  /** Makes an unused directory this broker's. */
  public Identity format(UUID clusterId, int brokerId) throws IOException {
    var identity = new Identity(clusterId, brokerId, UUID.randomUUID());
    Files.createDirectories(partitions());
    Files.createDirectories(journal());
    disk.replace(checkpoint(), Checkpoint.ofNothing());
    disk.replace(root.resolve("identity"), identity.encode());
    return identity;
  }

  Disk disk() {
    return disk;
  }

  Path root() {
    return root;
  }

  Path checkpoint() {
    return root.resolve("checkpoint");
  }

  Path journal() {
    return root.resolve("journal");
  }

  Path partitions() {
    return root.resolve("partitions");
  }

  @Override
  public void close() throws IOException {
    if (lock.isOpen()) {
      lock.close();
      LOCKED.remove(root);
    }
  }

  private static void create(Path directory, Disk disk) throws IOException {
    Path parent = directory.getParent();
    if (parent != null && !Files.isDirectory(directory)) {
      if (Files.exists(directory)) {
        throw new IOException(directory + " is not a directory");
      }
      create(parent, disk);
      Files.createDirectories(directory);
      disk.forceDirectory(parent);
    }
  }

  private static IOException inUse() {
    return new IOException(
        "A running broker has locked it. Stop that one, or use another directory");
  }
}
