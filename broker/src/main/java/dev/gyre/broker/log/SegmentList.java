package dev.gyre.broker.log;

import dev.gyre.broker.disk.FileOps;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A log's segments in order, and what the next checkpoint has to do about them. The appender thread
 * changes it, and any may look.
 */
final class SegmentList {
  private volatile List<Segment> all = List.of();
  private final Set<Segment> unsynced = new LinkedHashSet<>();

  /** The directories of segments that have left the log. A checkpoint without them deletes them. */
  private final Set<Path> discarded = ConcurrentHashMap.newKeySet();

  List<Segment> all() {
    return all;
  }

  /** The last that starts at the offset or before it. */
  @Nullable Segment floor(long offset) {
    List<Segment> now = all;
    int low = -1;
    int high = now.size() - 1;
    while (low < high) {
      int middle = (low + high + 1) >> 1;
      if (now.get(middle).baseOffset() <= offset) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low < 0 ? null : now.get(low);
  }

  void add(Segment last) {
    all = Stream.concat(all.stream(), Stream.of(last)).toList();
  }

  void markUnsynced(Segment segment) {
    unsynced.add(segment);
  }

  /** Readers that find a segment discarded look in the list again, so that changes first. */
  void discardIf(Predicate<Segment> unwanted) {
    List<Segment> gone = all.stream().filter(unwanted).toList();
    all = all.stream().filter(unwanted.negate()).toList();
    gone.forEach(this::discard);
  }

  /** Puts one segment in the place of those from an index on. */
  void replace(int index, List<Segment> old, Segment rebuilt) {
    var next = new ArrayList<>(all);
    next.subList(index, index + old.size()).clear();
    next.add(index, rebuilt);
    all = List.copyOf(next);
    unsynced.add(rebuilt);
    old.forEach(this::discard);
  }

  List<Segment> takeUnsynced() {
    List<Segment> taken = List.copyOf(unsynced);
    unsynced.clear();
    return taken;
  }

  Set<Path> discarded() {
    return discarded;
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(all.size());
    for (Segment segment : all) {
      segment.write(out);
    }
  }

  void read(DataInput in, Path directory) throws IOException {
    var stored = new ArrayList<Segment>();
    for (int i = in.readInt(); i > 0; i--) {
      stored.add(Segment.read(in, directory));
    }
    all = List.copyOf(stored);
  }

  /**
   * Frees the space of whatever in the directory is not listed, or lies beyond the last one's end.
   */
  void deleteUnlisted(Path directory) throws IOException {
    Set<Path> listed = all.stream().map(Segment::directory).collect(Collectors.toSet());
    for (Path entry : FileOps.list(directory)) {
      if (Segment.isDirectoryName(String.valueOf(entry.getFileName())) && !listed.contains(entry)) {
        FileOps.deleteTree(entry);
      }
    }
    Segment last = floor(Long.MAX_VALUE);
    // A file that is gone harms only the readers that come to it.
    if (last != null && Files.exists(last.file())) {
      try (var file = FileChannel.open(last.file(), StandardOpenOption.WRITE)) {
        file.truncate(last.extent().endPosition());
      }
    }
  }

  private void discard(Segment segment) {
    segment.markDiscarded();
    unsynced.remove(segment);
    discarded.add(segment.directory());
  }
}
