package dev.gyre.broker.disk;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** The real disk. */
public class LocalDisk implements Disk {
  @Override
  public void force(Path file, FileChannel channel) throws IOException {
    // fdatasync, which covers the file's length too.
    channel.force(false);
  }

  @Override
  public void forceDirectory(Path directory) throws IOException {
    try (var channel = FileChannel.open(directory, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  @Override
  public long usableBytes(Path directory) {
    return directory.toFile().getUsableSpace();
  }
}
