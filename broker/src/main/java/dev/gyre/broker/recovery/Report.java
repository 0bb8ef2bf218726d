package dev.gyre.broker.recovery;

import dev.gyre.broker.disk.CheckedFile;
import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.broker.settings.ClusterSettings;
import dev.gyre.broker.store.Inventory;
import dev.gyre.zookeeper.SettingsNode;
import dev.gyre.zookeeper.Snapshot;
import java.io.DataInput;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * All that a rebuild needs of one directory. It holds no records, so it is small enough to be
 * carried to another machine, as a {@link CheckedFile} of the inventory and the packed snapshot.
 *
 * @param snapshot empty if the directory has none
 */
public record Report(Inventory inventory, Snapshot snapshot) {
  private static final int FORMAT = 1;

  /** Reads a stopped broker's directory, or a file that {@link #write} has made of one. */
  public static Report read(Path path) throws IOException {
    if (Files.isDirectory(path)) {
      return new Report(Inventory.take(path), ClusterFile.read(Inventory.clusterFile(path)));
    }
    if (Files.size(path) > ClusterFile.MAX_BYTES) {
      throw new IOException("It is too large to be a report");
    }
    DataInput in = CheckedFile.read(path, FORMAT);
    try {
      return new Report(Inventory.read(in), ClusterFile.unpack(in));
    } catch (EOFException | IllegalArgumentException e) {
      throw new IOException("It is not a report that `gyre recover --export` has written", e);
    }
  }

  public void write(Path file) throws IOException {
    new LocalDisk()
        .replacePrivately(
            file.toAbsolutePath(),
            CheckedFile.encode(
                FORMAT,
                out -> {
                  inventory.write(out);
                  ClusterFile.pack(snapshot, out);
                }));
  }

  public int broker() {
    return inventory.identity().brokerId();
  }

  static int formatVersionOf(Snapshot snapshot) {
    return ClusterSettings.stored(
            snapshot.only(SettingsNode.class).map(SettingsNode::settings).orElse(Map.of()))
        .formatVersion();
  }
}
