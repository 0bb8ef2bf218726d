package dev.gyre.broker.disk;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * The envelope of a small binary file.
 *
 * <pre>
 * int32  format version
 * ...    content
 * int32  CRC32C of all before it
 * </pre>
 */
public final class CheckedFile {

  private CheckedFile() {}

  public static byte[] encode(int version, Content content) throws IOException {
    var bytes = new ByteArrayOutputStream();
    var checked = new CheckedOutputStream(bytes, new CRC32C());
    try (var out = new DataOutputStream(checked)) {
      out.writeInt(version);
      content.writeTo(out);
      out.writeInt((int) checked.getChecksum().getValue());
    }
    return bytes.toByteArray();
  }

  /** The file's content, if it is whole and of this version. */
  public static DataInput read(Path file, int version) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int end = bytes.length - Integer.BYTES;
    var crc = new CRC32C();
    crc.update(bytes, 0, Math.max(0, end));
    if (end < Integer.BYTES || (int) crc.getValue() != ByteBuffer.wrap(bytes).getInt(end)) {
      throw new IOException(file + " is damaged: it fails its checksum");
    }
    var in = new DataInputStream(new ByteArrayInputStream(bytes, 0, end));
    int found = in.readInt();
    if (found != version) {
      throw new IOException(file + " has format " + found + ", and this version reads " + version);
    }
    return in;
  }
}
