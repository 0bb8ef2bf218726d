package dev.gyre.broker.recovery;

import dev.gyre.broker.disk.CheckedFile;
import dev.gyre.broker.disk.Disk;
import dev.gyre.zookeeper.Snapshot;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * A directory's copy of the cluster's state: a {@link CheckedFile} around a {@link Snapshot} in
 * gzip. It has users' verifiers, so only its owner may read it.
 */
final class ClusterFile {
  /** No state comes near it, and no report of one. */
  static final int MAX_BYTES = 128 << 20;

  private static final int FORMAT = 1;

  private ClusterFile() {}

  /** Empty if there is no such file. */
  static Snapshot read(Path file) throws IOException {
    return Files.exists(file) ? unpack(CheckedFile.read(file, FORMAT)) : Snapshot.EMPTY;
  }

  static void write(Disk disk, Path file, Snapshot snapshot) throws IOException {
    disk.replacePrivately(file, CheckedFile.encode(FORMAT, out -> pack(snapshot, out)));
  }

  static void pack(Snapshot snapshot, DataOutput out) throws IOException {
    var packed = new ByteArrayOutputStream();
    try (var nodes = new DataOutputStream(new BufferedOutputStream(new GZIPOutputStream(packed)))) {
      snapshot.write(nodes);
    }
    out.writeInt(packed.size());
    out.write(packed.toByteArray());
  }

  static Snapshot unpack(DataInput in) throws IOException {
    int length = in.readInt();
    if (length < 0 || length > MAX_BYTES) {
      throw new IOException("Its copy of the cluster's state claims to have " + length + " bytes");
    }
    byte[] packed = new byte[length];
    in.readFully(packed);
    try (var nodes =
        new DataInputStream(
            new BufferedInputStream(new GZIPInputStream(new ByteArrayInputStream(packed))))) {
      return Snapshot.read(nodes);
    }
  }
}
