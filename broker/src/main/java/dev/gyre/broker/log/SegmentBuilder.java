package dev.gyre.broker.log;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Writes a segment beside the log, to take the place of others. For one thread. */
public final class SegmentBuilder implements Closeable {
  private final Path directory;
  private final SegmentWriter writer;
  private @Nullable Segment built;
  private boolean kept;

  public SegmentBuilder(PartitionLog log, long baseOffset, int blockBytes) throws IOException {
    // Not its parent, which is gone if the log has been dropped.
    directory = Files.createDirectory(Segment.newDirectory(log.directory(), baseOffset));
    writer = SegmentWriter.create(directory, blockBytes);
  }

  /** Adds the next batch, which is in direct memory. */
  public void add(RecordBatch batch) {
    long position = writer.append(batch.bytes());
    if (built == null) {
      built = Segment.startingWith(directory, batch, position, () -> false);
    } else {
      built.extend(batch, position);
    }
  }

  public Segment segment() {
    return requireNonNull(built);
  }

  /** Says that the log has taken the segment, so that closing leaves its files. */
  public void keep() {
    kept = true;
  }

  @Override
  public void close() throws IOException {
    writer.close();
    if (!kept) {
      FileOps.deleteTree(directory);
    }
  }
}
