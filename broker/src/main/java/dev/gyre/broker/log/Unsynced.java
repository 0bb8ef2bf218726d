package dev.gyre.broker.log;

import dev.gyre.broker.disk.Disk;
import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import net.openhft.chronicle.core.io.IOTools;

/** The part of a segment's file that a checkpoint has to write out. */
public record Unsynced(Path file, long from, long to) {
  /** About what an acknowledgement may have to wait behind. */
  public static final int STEP_BYTES = 4 << 20;

  /**
   * Makes the file durable in small steps, so that the journal's syncs get their turn in between.
   */
  public void force(Disk disk, Runnable afterStep) throws IOException {
    if (to - from > STEP_BYTES) {
      try (var channel =
          FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
        // Java can sync part of a file only through a mapping.
        MappedByteBuffer part = channel.map(FileChannel.MapMode.READ_WRITE, from, to - from);
        try {
          for (int at = 0; at < part.limit() - STEP_BYTES; at += STEP_BYTES) {
            part.force(at, STEP_BYTES);
            afterStep.run();
          }
        } finally {
          // Left to the collector, the mapping would keep a deleted file's space.
          IOTools.clean(part);
        }
      }
    }
    disk.force(file);
    afterStep.run();
  }
}
