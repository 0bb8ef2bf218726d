package dev.gyre.broker.log;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One copy of a partition. It holds batches whether or not they are durable or committed yet. */
public final class PartitionLog {
  private final CopyName name;
  private final Path directory;

  // For any thread.
  private final LogState state;
  private final SegmentList segments = new SegmentList();

  // For the appender thread.
  private final OpenWriters writers;
  private final RecentWrites recentWrites;

  /** The segment that takes appends. One that an earlier process wrote never does. */
  private @Nullable Segment active;

  private boolean mayHaveDirectory = true;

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
    this.state = new LogState(quota);
  }

  public CopyName name() {
    return name;
  }

  public Path directory() {
    return directory;
  }

  public List<Segment> segments() {
    return segments.all();
  }

  public LogState state() {
    return state;
  }

  /** As {@link ReplicaLog#firstOffset}. */
  public long firstOffset() {
    long endOffset = state.endOffset();
    List<Segment> all = segments.all();
    return all.isEmpty() ? endOffset : all.get(0).baseOffset();
  }

  /** The refusal of an offset whose record has been deleted. */
  public GyreException goneBefore(long offset) {
    return new GyreException(
        ErrorCode.OFFSET_OUT_OF_RANGE,
        "Offset %d has been deleted. The partition starts at %d."
            .formatted(offset, state.startOffset()));
  }

  public long sizeInBytes() {
    return segments.all().stream().mapToLong(Segment::sizeInBytes).sum();
  }

  Segment segmentOf(long offset) {
    Segment segment = segments.floor(offset);
    if (segment == null) {
      throw goneBefore(offset);
    }
    return segment;
  }

  /**
   * Throws {@link GyreException} unless a batch from this log is as it was written. Its epoch lies
   * outside its checksum.
   */
  public void verify(RecordBatch batch) {
    batch.verifyChecksum();
    if (batch.leaderEpoch() != state.epochs().epochAt(batch.baseOffset())) {
      throw Excerpts.corrupt("a batch has the wrong leader epoch");
    }
  }

  /**
   * Appends a batch that is in direct memory and stamped with the end offset. Any exception but the
   * one below leaves the log in doubt.
   *
   * @throws GyreException if no segment can be opened; the log is unchanged then
   */
  public void append(
      RecordBatch batch, long segmentBytes, boolean rememberProducer, long nowNanos) {
    if (!state.isNext(batch)) {
      throw new IllegalStateException(
          "%s ends at offset %d of epoch %d, and cannot go on with offset %d of epoch %d"
              .formatted(
                  name,
                  state.endOffset(),
                  state.epochs().lastEpoch(),
                  batch.baseOffset(),
                  batch.leaderEpoch()));
    }
    if (active != null && active.sizeInBytes() + batch.sizeInBytes() > segmentBytes) {
      seal();
    }
    Path queue =
        active != null ? active.directory() : Segment.newDirectory(directory, batch.baseOffset());
    long position = openWriter(queue, nowNanos).append(batch.bytes());
    if (active == null) {
      active = Segment.startingWith(queue, batch, position, recentWrites.begin());
      segments.add(active);
    } else {
      active.extend(batch, position);
    }
    recentWrites.add(batch.sizeInBytes());
    segments.markUnsynced(active);
    state.add(batch, rememberProducer, nowNanos);
  }

  /** Removes the batch that starts at the offset, and all after it. No file changes yet. */
  public void truncate(long offset) {
    seal();
    state.truncate(offset);
    segments.discardIf(segment -> segment.baseOffset() >= offset);
    segments.all().stream()
        .filter(segment -> segment.endOffset() > offset)
        .forEach(segment -> segment.cutAt(offset));
  }

  /**
   * Moves the start. A segment goes once it lies before that, so the one that it enters takes no
   * more.
   */
  public void trim(long offset) {
    state.trim(offset);
    if (active != null && active.baseOffset() < offset) {
      seal();
    }
    segments.discardIf(segment -> segment.endOffset() <= offset);
  }

  public void refill(byte[] origin, long nowNanos) {
    truncate(0);
    state.beginAt(origin, nowNanos);
  }

  /**
   * Puts a segment in the place of a run of settled ones, if those are still there. It has the same
   * offsets, but may leave out some that lie before the start.
   */
  public boolean replace(List<Segment> old, Segment rebuilt) {
    int index = Collections.indexOfSubList(segments.all(), old);
    long baseOffset = old.get(0).baseOffset();
    Segment last = old.get(old.size() - 1);
    if (index < 0
        || !isSettled(last)
        || rebuilt.endOffset() != last.endOffset()
        || (rebuilt.baseOffset() != baseOffset
            && (index > 0 || rebuilt.baseOffset() > state.startOffset()))) {
      return false;
    }
    segments.replace(index, old, rebuilt);
    if (rebuilt.isThinned()) {
      state.noteThinned();
    }
    return true;
  }

  /** The same for a segment that was rebuilt with the batches of other copies. */
  public boolean mend(Segment damaged, Segment rebuilt) {
    boolean replaced = replace(List.of(damaged), rebuilt);
    if (replaced) {
      state.setCleaning(state.cleaning().mendedFrom(rebuilt.baseOffset()));
    }
    return replaced;
  }

  /** Whether the segment can no longer change: it is sealed, and all of it is committed. */
  public boolean isSettled(Segment segment) {
    return isSealed(segment) && segment.endOffset() <= state.knownCommit();
  }

  /** Ends the active segment, if there is one. The next append begins another. */
  public void seal() {
    if (active != null) {
      writers.close(active.directory());
      // The next checkpoint saves its index.
      segments.markUnsynced(active);
      active = null;
    }
  }

  public boolean isSealed(Segment segment) {
    return !segment.equals(active);
  }

  /** Lets go of everything but the files. */
  public void abandon() {
    seal();
    state.forgetProducers();
  }

  /** The segments that have changed since the last call. */
  public List<Segment> takeUnsynced() {
    return segments.takeUnsynced();
  }

  /** Whoever deletes one of these directories takes it out of the set, on any thread. */
  public Set<Path> discarded() {
    return segments.discarded();
  }

  /** Writes what a checkpoint keeps of it, apart from its name. */
  public void write(DataOutput out) throws IOException {
    segments.write(out);
    state.write(out);
  }

  /** Makes a new log what it was at a checkpoint. It touches no file. */
  public void read(DataInput in, long nowNanos) throws IOException {
    segments.read(in, directory);
    state.read(in, nowNanos);
  }

  /** Frees the space of whatever the checkpoint does not list. The journal has what counts. */
  public void discardTail() throws IOException {
    segments.deleteUnlisted(directory);
  }

  /** Removes the directory of a log whose files are all gone. The next append makes it again. */
  public void removeEmptyDirectory() {
    if (mayHaveDirectory && segments.all().isEmpty() && discarded().isEmpty()) {
      // It stays if a rewrite is still at work in it.
      mayHaveDirectory = !directory.toFile().delete() && Files.exists(directory);
    }
  }

  private SegmentWriter openWriter(Path queue, long nowNanos) {
    mayHaveDirectory = true;
    try {
      return active != null ? writers.get(queue, nowNanos) : writers.create(queue, nowNanos);
    } catch (IOException | RuntimeException e) {
      seal();
      throw new GyreException(
          ErrorCode.STORAGE_FAILED,
          "The broker cannot open a segment of " + name + ": " + e + ".",
          e);
    }
  }
}
