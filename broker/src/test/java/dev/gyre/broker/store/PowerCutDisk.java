package dev.gyre.broker.store;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.disk.LocalDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Remembers what has been synced, and can write out what a power cut might leave: all of that, and
 * any mix of the rest. An unsynced name may or may not be there, an unsynced length is old or new,
 * and each unsynced sector is old or new by itself.
 */
public final class PowerCutDisk extends LocalDisk implements AutoCloseable {
  private static final int SECTOR = 512;

  private final Map<Object, Node> nodes = new HashMap<>();
  private final Path root;

  /** Runs before each sync, while no other can complete. */
  public volatile BeforeSync beforeSync = path -> {};

  /** Syncs that do nothing. */
  Predicate<Path> forgets = path -> false;

  public interface BeforeSync {
    void run(Path path) throws IOException;
  }

  /** A file or directory. Holding it open keeps its inode from being used for another. */
  private static final class Node {
    FileChannel channel;
    Path path;
    boolean directory;
    byte[] durableBytes = {};
    Map<String, Node> durableEntries = Map.of();
  }

  /** The root has to be empty. */
  public PowerCutDisk(Path root) throws IOException {
    this.root = Files.createDirectories(root).toRealPath();
  }

  @Override
  public synchronized void force(Path file, FileChannel channel) throws IOException {
    byte[] bytes = content(node(file));
    beforeSync.run(file);
    if (!forgets.test(file)) {
      node(file).durableBytes = bytes;
    }
  }

  @Override
  public synchronized void forceDirectory(Path directory) throws IOException {
    Map<String, Node> entries = entries(node(directory));
    beforeSync.run(directory);
    if (!forgets.test(directory)) {
      node(directory).durableEntries = entries;
    }
  }

  /** {@code survival} is the chance that each unsynced thing has reached the disk anyway. */
  public synchronized void cut(Path target, double survival, Random random) throws IOException {
    write(node(root), target, () -> random.nextDouble() < survival);
  }

  @Override
  public synchronized void close() throws IOException {
    for (Node node : nodes.values()) {
      node.channel.close();
    }
  }

  private void write(Node node, Path target, BooleanSupplier survives) throws IOException {
    if (node.directory) {
      Files.createDirectory(target);
      Map<String, Node> current = entries(node);
      var names = new TreeSet<>(current.keySet());
      names.addAll(node.durableEntries.keySet());
      for (String name : names) {
        Node entry = (survives.getAsBoolean() ? current : node.durableEntries).get(name);
        if (entry != null) {
          write(entry, target.resolve(name), survives);
        }
      }
      return;
    }
    byte[] current = content(node);
    byte[] left =
        Arrays.copyOf(
            node.durableBytes, survives.getAsBoolean() ? current.length : node.durableBytes.length);
    int common = Math.min(left.length, current.length);
    for (int at = 0; at < common; at += SECTOR) {
      if (survives.getAsBoolean()) {
        System.arraycopy(current, at, left, at, Math.min(SECTOR, common - at));
      }
    }
    Files.write(target, left);
  }

  private Map<String, Node> entries(Node directory) throws IOException {
    var entries = new HashMap<String, Node>();
    try {
      if (node(directory.path) == directory) {
        for (Path path : FileOps.list(directory.path)) {
          addIfStillThere(path, entries);
        }
      }
    } catch (NoSuchFileException deleted) {
      return Map.of();
    }
    return entries;
  }

  private void addIfStillThere(Path path, Map<String, Node> entries) throws IOException {
    try {
      entries.put(path.getFileName().toString(), node(path));
    } catch (NoSuchFileException deleted) {
      entries.remove(path.getFileName().toString());
    }
  }

  private Node node(Path path) throws IOException {
    var attributes = Files.readAttributes(path, BasicFileAttributes.class);
    Node node = nodes.get(attributes.fileKey());
    if (node == null) {
      node = new Node();
      node.channel = FileChannel.open(path);
      node.path = path;
      node.directory = attributes.isDirectory();
      nodes.put(attributes.fileKey(), node);
    }
    return node;
  }

  private static byte[] content(Node file) throws IOException {
    ByteBuffer bytes =
        FileOps.read(file.channel, ByteBuffer.allocate((int) file.channel.size()), 0);
    return Arrays.copyOf(bytes.array(), bytes.limit());
  }
}
