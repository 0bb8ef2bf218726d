package dev.gyre.broker.store;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.disk.CheckedFile;
import dev.gyre.broker.disk.Disk;
import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.journal.JournalPosition;
import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.broker.log.Unsynced;
import java.io.DataInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The state of all copies at one journal position. It is taken on the appender thread, and can be
 * stored on another while appends go on.
 *
 * <pre>
 * int64, int64  the journal's run and position
 * int32         the number of copies, then each one's name, segments and {@code LogState}
 *
 * </pre>
 */
final class Checkpoint {
  private static final int FORMAT = 2;

  private final JournalPosition position;
  private final byte[] content;
  private final List<CopyName> dropped;
  private final List<Unsynced> unsynced = new ArrayList<>();
  private final List<Segment> sealed = new ArrayList<>();

  /** The segments that have left their logs, each with the set that lists it. */
  private final Map<Path, Set<Path>> discarded = new HashMap<>();

  /** Those with an entry that the last checkpoint did not cover. */
  private final Set<Path> directories = new LinkedHashSet<>();

  Checkpoint(Copies copies, JournalPosition position) throws IOException {
    this.position = position;
    dropped = copies.takeDropped();
    content = encode(position, copies.all());
    for (PartitionLog log : copies.all()) {
      log.discarded().forEach(path -> discarded.put(path, log.discarded()));
      for (Segment segment : log.takeUnsynced()) {
        unsynced.add(segment.takeUnsynced());
        if (log.isSealed(segment)) {
          sealed.add(segment);
        }
        if (segment.takeIsNew()) {
          directories.addAll(
              List.of(
                  segment.directory(),
                  log.directory(),
                  requireNonNull(log.directory().getParent())));
        }
      }
    }
  }

  static byte[] ofNothing() throws IOException {
    return encode(JournalPosition.ORIGIN, List.of());
  }

  /**
   * Fills {@code copies} from the directory's checkpoint, and returns where the journal goes on.
   */
  static JournalPosition load(Layout layout, Copies copies) throws IOException {
    DataInput in = CheckedFile.read(layout.checkpoint(), FORMAT);
    var position = new JournalPosition(in.readLong(), in.readLong());
    long nowNanos = System.nanoTime();
    for (int i = in.readInt(); i > 0; i--) {
      copies.addStored(CopyName.read(in)).read(in, nowNanos);
    }

    return position;
  }

  JournalPosition position() {
    return position;
  }

  /**
   * Deletes what was dropped, syncs the segments, and then records that. The journal has to be
   * durable up to here, so that a drop that is cut short is replayed.
   *
   * @throws NotWritten if all but the last step is done, and a later checkpoint can take its place
   */
  void store(DataDirectory directory, Runnable onProgress) throws IOException {
    Disk disk = directory.disk();
    Layout layout = directory.layout();
    directory.delete(dropped);
    for (Unsynced part : unsynced) {
      part.force(disk, onProgress);
    }
    for (Path changed : directories) {
      disk.forceDirectory(changed);
      onProgress.run();
    }
    sealed.forEach(Segment::saveIndex);
    Path staged;
    try {
      staged = disk.stage(layout.checkpoint(), content);
    } catch (IOException e) {
      throw new NotWritten(e);
    }
    disk.install(staged, layout.checkpoint());
    // Until now a recovery would have started from a checkpoint that may list these.
    for (Map.Entry<Path, Set<Path>> gone : discarded.entrySet()) {
      FileOps.deleteTree(gone.getKey());
      gone.getValue().remove(gone.getKey());
    }
  }

  /** The file could not be written, most likely because something else has filled the disk. */
  static final class NotWritten extends IOException {
    NotWritten(IOException cause) {
      super("Cannot write a checkpoint: " + FileOps.describe(cause), cause);
    }
  }

  private static byte[] encode(JournalPosition position, Collection<PartitionLog> logs)
      throws IOException {
    return CheckedFile.encode(
        FORMAT,
        out -> {
          out.writeLong(position.run());
          out.writeLong(position.bytes());
          out.writeInt(logs.size());
          for (PartitionLog log : logs) {
            log.name().write(out);
            log.write(out);
          }
        });
  }
}
