package dev.gyre.system.clients;

import dev.gyre.broker.disk.FileOps;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/** Whole directories, with the holes of their sparse files left out. */
final class Trees {
  private static final int BLOCK_BYTES = 1 << 16;
  private static final byte[] ZEROS = new byte[BLOCK_BYTES];

  private Trees() {}

  static void copy(Path from, Path to) throws IOException {
    for (Path file : filesOf(from)) {
      try (InputStream in = Files.newInputStream(file)) {
        write(in, to.resolve(from.relativize(file).toString()));
      }
    }
  }

  static void replace(Path tree, Path with) throws IOException {
    FileOps.deleteTree(tree);
    copy(with, tree);
  }

  /** The length and checksum of each file. */
  static Map<Path, String> fingerprint(Path root) throws IOException {
    var prints = new TreeMap<Path, String>();
    for (Path file : filesOf(root)) {
      try (var in = new CheckedInputStream(Files.newInputStream(file), new CRC32C())) {
        long length = in.transferTo(OutputStream.nullOutputStream());
        prints.put(root.relativize(file), length + " " + in.getChecksum().getValue());
      }
    }
    return prints;
  }

  static List<Path> filesOf(Path root) throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    }
  }

  static void write(InputStream in, Path file) throws IOException {
    Files.createDirectories(file.getParent());
    try (var out = new RandomAccessFile(file.toFile(), "rw")) {
      byte[] block = new byte[BLOCK_BYTES];
      long at = 0;
      for (int length; (length = in.readNBytes(block, 0, BLOCK_BYTES)) > 0; at += length) {
        if (!Arrays.equals(block, 0, length, ZEROS, 0, length)) {
          out.seek(at);
          out.write(block, 0, length);
        }
      }
      out.setLength(at);
    }
  }
}
