package dev.gyre.broker.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.UUID;

/** Whose data a directory holds. It is written once, as text, when the directory is first used. */
public record Identity(UUID clusterId, int brokerId, UUID directoryId) {
  /** The version of the directory's layout, and of the journal and segments in it. */
  private static final String FORMAT = "1";

  static Identity read(Path file) throws IOException {
    var fields = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      fields.load(in);
      String format = fields.getProperty("format");
      if (format != null && !format.equals(FORMAT)) {
        throw new IOException(
            "It has format " + format + ", and this version of Gyre reads format " + FORMAT);
      }
      return new Identity(
          UUID.fromString(fields.getProperty("cluster", "")),
          Integer.parseInt(fields.getProperty("broker", "")),
          UUID.fromString(fields.getProperty("directory", "")));
    } catch (IllegalArgumentException e) {
      throw new IOException(file + " is damaged: " + e.getMessage(), e);
    }
  }

  byte[] encode() {
    return ("format="
            + FORMAT
            + "\ncluster="
            + clusterId
            + "\nbroker="
            + brokerId
            + "\ndirectory="
            + directoryId
            + "\n")
        .getBytes(UTF_8);
  }
}
