package dev.gyre.broker.store;

import dev.gyre.broker.disk.CheckedFile;
import dev.gyre.broker.disk.Disk;
import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.log.CopyName;
import dev.gyre.zookeeper.FormatVersion;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's directory, locked against every other broker. */
public final class DataDirectory implements Closeable {
  /** Closing any descriptor of a file drops the process's lock on it, so none is opened twice. */
  private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

  private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);
  private static final int STOPPED_FORMAT = 1;

  private final Layout layout;
  private final Disk disk;
  private final FileChannel lock;
  private volatile int format = FormatVersion.FIRST;

  private DataDirectory(Layout layout, Disk disk, FileChannel lock) {
    this.layout = layout;
    this.disk = disk;
    this.lock = lock;
  }

  /** Locks the directory, which it creates if need be. */
  public static DataDirectory lock(Path path, Disk disk) throws IOException {
    create(path.toAbsolutePath(), disk);
    var layout = new Layout(path.toRealPath());
    if (!LOCKED.add(layout.root())) {
      throw inUse();
    }
    FileChannel lock = null;
    try {
      lock = FileChannel.open(layout.lock(), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (lock.tryLock() == null) {
        throw inUse();
      }
      return new DataDirectory(layout, disk, lock);
    } catch (IOException e) {
      if (lock != null) {
        lock.close();
      }
      LOCKED.remove(layout.root());
      throw e;
    }
  }

  static boolean isLocked(Layout layout) throws IOException {
    if (LOCKED.contains(layout.root().toRealPath())) {
      return true;
    }
    try (var lock = FileChannel.open(layout.lock())) {
      return lock.tryLock(0, Long.MAX_VALUE, /* shared= */ true) == null;
    } catch (NoSuchFileException neverLocked) {
      return false;
    }
  }

  /** Empty if the directory has never been used. */
  public Optional<Identity> identity() throws IOException {
    if (Files.exists(layout.identity())) {
      Identity identity = Identity.read(layout.identity());
      format = identity.format();
      return Optional.of(identity);
    }
    if (!FileOps.list(layout.partitions()).isEmpty() || !FileOps.list(layout.journal()).isEmpty()) {
      throw new IOException("It holds data, but its identity file is missing");
    }
    return Optional.empty();
  }

  /** The same, unless it is another broker's. */
  public Optional<Identity> identityOf(int broker) throws IOException {
    Optional<Identity> known = identity();
    if (known.isPresent() && known.get().brokerId() != broker) {
      throw new IOException(
          "It belongs to broker " + known.get().brokerId() + ", and this is broker " + broker);
    }
    return known;
  }

  /** Makes an unused directory this broker's. */
  public Identity format(UUID clusterId, int brokerId) throws IOException {
    var identity = new Identity(clusterId, brokerId, UUID.randomUUID(), FormatVersion.FIRST);
    Files.createDirectories(layout.partitions());
    Files.createDirectories(layout.journal());
    disk.replace(layout.checkpoint(), Checkpoint.ofNothing());
    disk.replace(layout.identity(), identity.encode());
    return identity;
  }

  /** The {@link FormatVersion} that whatever is written here may have. */
  public int formatVersion() {
    return format;
  }

  /**
   * Shuts older brokers out for good, and only then lets the formats of this version be written.
   */
  public void raiseFormat(int version) throws IOException {
    if (version > format) {
      Identity old = Identity.read(layout.identity());
      disk.replace(
          layout.identity(),
          new Identity(old.clusterId(), old.brokerId(), old.directoryId(), version).encode());
      format = version;
    }
  }

  /** Where the broker keeps its copy of the cluster's state. */
  public Path clusterFile() {
    return layout.cluster();
  }

  /** Records that this run has synced all that it acknowledged, and will acknowledge no more. */
  public void markStopped(UUID incarnation) {
    try {
      disk.replace(
          layout.stopped(),
          CheckedFile.encode(STOPPED_FORMAT, out -> out.writeUTF(incarnation.toString())));
    } catch (IOException e) {
      LOG.warn("The next start will take this stop for a crash: {}", FileOps.describe(e));
    }
  }

  /** The last run that did so, if that is known. */
  public @Nullable UUID lastStopped() {
    return lastStopped(layout);
  }

  static @Nullable UUID lastStopped(Layout layout) {
    try {
      return UUID.fromString(CheckedFile.read(layout.stopped(), STOPPED_FORMAT).readUTF());
    } catch (IOException missingOrDamaged) {
      return null;
    }
  }

  /**
   * Deletes the files of dropped copies for good. The journal has to hold the drops, so that one
   * that is cut short is replayed.
   */
  void delete(List<CopyName> dropped) throws IOException {
    for (CopyName name : dropped) {
      FileOps.deleteTree(layout.partitions().resolve(name.directoryName()));
    }
    if (!dropped.isEmpty()) {
      disk.forceDirectory(layout.partitions());
    }
  }

  Disk disk() {
    return disk;
  }

  Layout layout() {
    return layout;
  }

  @Override
  public void close() throws IOException {
    if (lock.isOpen()) {
      lock.close();
      LOCKED.remove(layout.root());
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
