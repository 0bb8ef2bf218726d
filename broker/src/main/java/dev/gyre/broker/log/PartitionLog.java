package dev.gyre.broker.log;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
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
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** One copy of a partition. It holds batches whether or not they are durable or committed yet. */
public final class PartitionLog {
  private final CopyName name;
  private final Path directory;

  // For any thread.
  private final CopyOnWriteArrayList<Segment> segments = new CopyOnWriteArrayList<>();
  private volatile long endOffset;
  private volatile int lastEpoch = -1;

  // For the appender thread.
  private final OpenWriters writers;
  private final RecentWrites recentWrites;
  private final ProducerTable producers;

  /** The offset at which each leader epoch in the log begins. */
  private final TreeMap<Integer, Long> epochStarts = new TreeMap<>();

  private final Set<Segment> unsynced = new LinkedHashSet<>();

  /** The segment that takes appends. One that an earlier process wrote never does. */
  private @Nullable Segment active;

  public PartitionLog(
      CopyName name,
      Path partitions,
      OpenWriters writers,
      RecentWrites recentWrites,
      ProducerQuota quota) {
    this.name = name;
    this.directory = partitions.resolve(name.directoryName());
    this.writers = writers;
    this.recentWrites = recentWrites;
    this.producers = new ProducerTable(quota);
  }

  public CopyName name() {
    return name;
  }

  public Path directory() {
    return directory;
  }

  public List<Segment> segments() {
    return List.copyOf(segments);
  }

  public long startOffset() {
    return segments.isEmpty() ? 0 : segments.get(0).baseOffset();
  }

  public long endOffset() {
    return endOffset;
  }

  /** The leader epoch of the last batch, or -1. */
  public int lastEpoch() {
    return lastEpoch;
  }

  public long sizeInBytes() {
    return segments.stream().mapToLong(Segment::sizeInBytes).sum();
  }

  /** The first record with this timestamp or a later one, if there is one. It blocks. */
  public OptionalLong offsetAtTime(long timestamp) throws IOException {
    for (Segment segment : segments) {
      if (segment.extent().maxTimestamp() < timestamp) {
        continue;
      }
      try (var scanner = new SegmentScanner(segment, segment.index().beforeTime(timestamp))) {
        var records = new RecordCursor();
        for (RecordBatch batch; (batch = scanner.next()) != null; ) {
          batch.verifyChecksum();
          if (batch.maxTimestamp() >= timestamp) {
            records.open(batch);
            while (records.next()) {
              if (records.timestamp() >= timestamp) {
                return OptionalLong.of(records.offset());
              }
            }
          }
        }
      }
    }
    return OptionalLong.empty();
  }

  Segment segmentOf(long offset) {
    int low = 0;
    int high = segments.size() - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (segments.get(middle).baseOffset() <= offset) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return segments.get(low);
  }

  /**
   * The offset at which a producer's batch is stored already; empty if it is the next one to store.
   *
   * @throws GyreException if it is neither
   */
  public OptionalLong findDuplicate(RecordBatch batch) {
    return producers.check(batch);
  }

  /**
   * Appends a batch that is in direct memory and stamped with the end offset. Any exception but the
   * one below leaves the log in doubt.
   *
   * @throws GyreException if no segment can be opened; the log is unchanged then
   */
  public void append(RecordBatch batch, long segmentBytes, long nowNanos) {
    if (batch.baseOffset() != endOffset || batch.leaderEpoch() < lastEpoch) {
      throw new IllegalStateException(
          "%s ends at offset %d of epoch %d, and cannot go on with offset %d of epoch %d"
              .formatted(name, endOffset, lastEpoch, batch.baseOffset(), batch.leaderEpoch()));
    }
    if (active != null && active.sizeInBytes() + batch.sizeInBytes() > segmentBytes) {
      seal();
    }
    long position = openWriter(nowNanos).append(batch.bytes());
    if (active == null) {
      active = Segment.startingWith(directory, batch, position, recentWrites.begin());
      segments.add(active);
    } else {
      active.extend(batch, position);
    }
    recentWrites.add(batch.sizeInBytes());
    unsynced.add(active);
    producers.record(batch, nowNanos);
    if (batch.leaderEpoch() > lastEpoch) {
      epochStarts.put(batch.leaderEpoch(), batch.baseOffset());
      lastEpoch = batch.leaderEpoch();
    }

    endOffset = batch.endOffset();
  }

  /** Ends the active segment, if there is one. The next append begins another. */
  public void seal() {
    if (active != null) {
      writers.close(active.directory());
      // The next checkpoint saves its index.
      unsynced.add(active);
      active = null;
    }
  }

  public boolean isSealed(Segment segment) {
    return !segment.equals(active);
  }

  public void expireProducers(long nowNanos) {
    producers.expire(nowNanos);
  }

  /** Lets go of everything but the files. */
  public void abandon() {
    seal();
    producers.clear();
  }

  /** The segments that have changed since the last call. */
  public List<Segment> takeUnsynced() {
    List<Segment> taken = List.copyOf(unsynced);
    unsynced.clear();
    return taken;
  }

  /** Writes what a checkpoint keeps of it, apart from its name. */
  public void write(DataOutput out) throws IOException {
    out.writeInt(segments.size());
    for (Segment segment : segments) {
      segment.write(out);
    }
    out.writeInt(epochStarts.size());
    for (Map.Entry<Integer, Long> start : epochStarts.entrySet()) {
      out.writeInt(start.getKey());
      out.writeLong(start.getValue());
    }
    producers.write(out);
  }

  /** Makes a new log what it was at a checkpoint. It touches no file. */
  public void read(DataInput in, long nowNanos) throws IOException {
    var stored = new ArrayList<Segment>();
    for (int i = in.readInt(); i > 0; i--) {
      Segment segment = Segment.read(in, directory);
      stored.add(segment);
      endOffset = segment.extent().endOffset();
    }
    segments.addAll(stored);
    for (int i = in.readInt(); i > 0; i--) {
      lastEpoch = in.readInt();
      epochStarts.put(lastEpoch, in.readLong());
    }
    producers.read(in, nowNanos);
  }

  /** Frees the space of whatever was written after the checkpoint. The journal has what counts. */
  public void discardTail() throws IOException {
    String firstOfTail =
        requireNonNull(Segment.directoryOf(directory, endOffset).getFileName()).toString();
    for (Path entry : FileOps.list(directory)) {
      String entryName = requireNonNull(entry.getFileName()).toString();
      if (entryName.matches("\\d{20}") && entryName.compareTo(firstOfTail) >= 0) {
        FileOps.deleteTree(entry);
      }
    }
    if (!segments.isEmpty()) {
      Segment last = segments.get(segments.size() - 1);
      // A file that is gone harms only the readers that come to it.
      if (Files.exists(last.file())) {
        try (var file = FileChannel.open(last.file(), StandardOpenOption.WRITE)) {
          file.truncate(last.extent().endPosition());
        }
      }
    }
  }

  private SegmentWriter openWriter(long nowNanos) {
    try {
      if (active != null) {
        return writers.get(active.directory(), nowNanos);
      }
      Path queue = Segment.directoryOf(directory, endOffset);
      // An earlier try may have left a half-made queue, which Chronicle would wait for.
      FileOps.deleteTree(queue);
      return writers.get(Files.createDirectories(queue), nowNanos);
    } catch (IOException | RuntimeException e) {
      seal();
      throw new GyreException(
          ErrorCode.STORAGE_FAILED,
          "The broker cannot open a segment of " + name + ": " + e + ".",
          e);
    }
  }
}
