package dev.gyre.broker.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.zookeeper.FormatVersion;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.UUID;

/**
 * Whose data a directory holds. It is written, as text, when the directory is first used.
 *
 * @param format the {@link FormatVersion} of all that is in the directory. It is raised before
 *     anything is written that an older broker could misread.
 */
public record Identity(UUID clusterId, int brokerId, UUID directoryId, int format) {

  static Identity read(Path file) throws IOException {
    var fields = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      fields.load(in);
      int format = Integer.parseInt(fields.getProperty("format", ""));
      if (format > FormatVersion.newest()) {
        throw new IOException(
            "It has format %d, and this version of Gyre reads up to %d. Run a newer Gyre"
                .formatted(format, FormatVersion.newest()));
      }
      return new Identity(
          UUID.fromString(fields.getProperty("cluster", "")),
          Integer.parseInt(fields.getProperty("broker", "")),
          UUID.fromString(fields.getProperty("directory", "")),
          format);
    } catch (IllegalArgumentException e) {
      throw new IOException(file + " is damaged: " + e.getMessage(), e);
    }
  }

  byte[] encode() {
    return ("format="
            + format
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
