package dev.gyre.broker.log;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A run of batches in one Chronicle queue. It is never empty, and it ends where its {@link Extent}
 * says, whatever the file holds beyond that.
 */
public final class Segment {
  private static final Logger LOG = LoggerFactory.getLogger(Segment.class);

  private final Path directory;
  private final Path file;
  private final long baseOffset;
  private final long startPosition;
  private volatile Extent extent;

  /** Holds the index in memory for as long as there is no copy on disk. */
  private volatile @Nullable SegmentIndex unsavedIndex;

  private volatile SoftReference<@Nullable SegmentIndex> index;

  /** Whether no checkpoint has synced its directory yet. */
  private boolean isNew;

  private long syncedPosition;

  /** Whether this process has written a batch into it that compaction had thinned. */
  private boolean thinned;

  private volatile boolean discarded;

  /** Whether its pages are likely to be in memory still, as this process wrote them. */
  private volatile BooleanSupplier recent = () -> false;

  /** From here on there is nothing but batches: none of Chronicle's index pages. */
  private volatile long plainFrom;

  /**
   * How far a segment reaches. After a truncation, dead batches lie between the end offset and the
   * end position.
   */
  record Extent(long endOffset, long endPosition, long maxTimestamp) {
    SegmentIndex.Place end() {
      return new SegmentIndex.Place(endPosition, endOffset);
    }
  }

  private Segment(
      Path directory,
      long baseOffset,
      long startPosition,
      Extent extent,
      @Nullable SegmentIndex index) {
    this.directory = directory;
    this.file = directory.resolve(SegmentWriter.FILE_NAME);
    this.baseOffset = baseOffset;
    this.startPosition = startPosition;
    this.extent = extent;
    this.unsavedIndex = index;
    this.index = new SoftReference<>(index);
  }

  /**
   * A name that is never used twice, since a checkpoint may still need an earlier segment of this
   * offset.
   */
  static Path newDirectory(Path partition, long baseOffset) {
    return partition.resolve(
        String.format(
            Locale.ROOT, "%020d.%08x", baseOffset, ThreadLocalRandom.current().nextInt()));
  }

  static boolean isDirectoryName(String name) {
    return name.matches("\\d{20}\\.\\p{XDigit}{8}");
  }

  /** A segment whose first batch has just been written at the position. */
  static Segment startingWith(
      Path directory, RecordBatch first, long position, BooleanSupplier recent) {
    long baseOffset = first.baseOffset();
    var segment =
        new Segment(
            directory,
            baseOffset,
            position,
            new Extent(baseOffset, position, Long.MIN_VALUE),
            new SegmentIndex());
    segment.isNew = true;
    segment.recent = recent;
    segment.extend(first, position);
    return segment;
  }

  static Segment read(DataInput in, Path partition) throws IOException {
    String name = in.readUTF();
    long baseOffset = in.readLong();
    long startPosition = in.readLong();
    var extent = new Extent(in.readLong(), in.readLong(), in.readLong());
    if (!isDirectoryName(name)
        || baseOffset < 0
        || extent.endOffset <= baseOffset
        || startPosition < 0
        || extent.endPosition <= startPosition) {
      throw new IOException(
          "The checkpoint lists a segment of " + partition + " that cannot exist");
    }
    return new Segment(partition.resolve(name), baseOffset, startPosition, extent, null);
  }

  void write(DataOutput out) throws IOException {
    Extent now = extent;
    out.writeUTF(String.valueOf(directory.getFileName()));
    out.writeLong(baseOffset);
    out.writeLong(startPosition);
    out.writeLong(now.endOffset);
    out.writeLong(now.endPosition);
    out.writeLong(now.maxTimestamp);
  }

  public Path directory() {
    return directory;
  }

  public Path file() {
    return file;
  }

  public long baseOffset() {
    return baseOffset;
  }

  public long endOffset() {
    return extent.endOffset;
  }

  /** True the first time that it is asked of a segment that this process began. */
  public boolean takeIsNew() {
    boolean was = isNew;
    isNew = false;
    return was;
  }

  public long unsyncedBytes() {
    return extent.endPosition - syncedPosition;
  }

  /** The part of its file that has been written since the last call. */
  public Unsynced takeUnsynced() {
    long from = syncedPosition;
    syncedPosition = extent.endPosition;
    return new Unsynced(file, from, syncedPosition);
  }

  public long maxTimestamp() {
    return extent.maxTimestamp;
  }

  /** Whether it has left its log, so that its file may be gone. */
  public boolean isDiscarded() {
    return discarded;
  }

  /**
   * From an offset on, its first record with this timestamp or a later one, if there is one. It
   * blocks.
   */
  public OptionalLong offsetAtTime(long timestamp, long fromOffset) throws IOException {
    return search(timestamp, fromOffset, false);
  }

  /**
   * The same, but it may stop earlier: where compaction has taken records that may have been so
   * late.
   */
  public OptionalLong offsetOrGapAtTime(long timestamp, long fromOffset) throws IOException {
    return search(timestamp, fromOffset, true);
  }

  private OptionalLong search(long timestamp, long fromOffset, boolean orGap) throws IOException {
    if (extent.maxTimestamp < timestamp || extent.endOffset <= fromOffset) {
      return OptionalLong.empty();
    }
    SegmentIndex.Place byTime = index().beforeTime(timestamp);
    try (var scanner =
        new SegmentScanner(
            this, byTime.offset() >= fromOffset ? byTime : index().before(fromOffset))) {
      return scanner.findTime(timestamp, fromOffset, orGap);
    }
  }

  /** How much of it, at least, lies before the offset. It blocks. */
  public long bytesBefore(long offset) throws IOException {
    return index().before(offset).position() - startPosition;
  }

  /**
   * Where a batch starts that has no more than this much before it, and not much less. It blocks.
   */
  public long offsetWithin(long bytes) throws IOException {
    return index().beforePosition(startPosition + bytes).offset();
  }

  boolean isThinned() {
    return thinned;
  }

  void markDiscarded() {
    recent = () -> false;
    discarded = true;
  }

  Extent extent() {
    return extent;
  }

  public long sizeInBytes() {
    return extent.endPosition - startPosition;
  }

  SegmentIndex.Place start() {
    return new SegmentIndex.Place(startPosition, baseOffset);
  }

  /** Whether the file can be sent from this position without being read first. */
  boolean isTrustedFrom(long position) {
    return position >= plainFrom && recent.getAsBoolean();
  }

  /** Shows readers a batch that has just been written at the position. */
  void extend(RecordBatch batch, long position) {
    if (position != extent.endPosition) {
      plainFrom = position;
    }
    thinned |= batch.isThinned();
    long maxTimestamp = extent.maxTimestamp;
    requireNonNull(unsavedIndex).offer(position, batch.baseOffset(), maxTimestamp);
    extent =
        new Extent(
            batch.endOffset(),
            position + Excerpts.footprint(batch.sizeInBytes()),
            Math.max(maxTimestamp, batch.maxTimestamp()));
  }

  /** Ends a sealed segment at the start of one of its batches. It reads and writes nothing. */
  void cutAt(long offset) {
    // Only a reader that looks at the batches can tell where the live ones end.
    recent = () -> false;
    extent = new Extent(offset, extent.endPosition, extent.maxTimestamp);
  }

  /** Writes a sealed segment's index out, and lets the collector take it when memory is short. */
  public void saveIndex() {
    SegmentIndex unsaved = unsavedIndex;
    try {
      if (unsaved != null) {
        Files.write(indexFile(), unsaved.encode(extent.endPosition));
      }
    } catch (IOException e) {
      LOG.warn(
          "Cannot write {}. It will be built again when it is needed: {}",
          indexFile(),
          e.toString());
    }
    unsavedIndex = null;
  }

  SegmentIndex index() throws IOException {
    SegmentIndex cached = index.get();
    return cached != null ? cached : loadIndex();
  }

  private synchronized SegmentIndex loadIndex() throws IOException {
    SegmentIndex loaded = index.get();
    if (loaded == null) {
      try {
        loaded = SegmentIndex.read(indexFile(), start(), extent.endPosition);
      } catch (IOException missingOrDamaged) {
        loaded = rebuildIndex();
      }
      index = new SoftReference<>(loaded);
    }
    return loaded;
  }

  private SegmentIndex rebuildIndex() throws IOException {
    var rebuilt = new SegmentIndex();
    long maxTimestamp = Long.MIN_VALUE;
    rebuilt.offer(startPosition, baseOffset, maxTimestamp);
    try (var scanner = new SegmentScanner(this, start())) {
      for (RecordBatch batch; (batch = scanner.next()) != null; ) {
        rebuilt.offer(scanner.position(), batch.baseOffset(), maxTimestamp);
        maxTimestamp = Math.max(maxTimestamp, batch.maxTimestamp());
      }
      unsavedIndex = rebuilt;
      saveIndex();
    } catch (GyreException damage) {
      // What lies before the damage can still be served, and a reader that gets there is told.
      LOG.error("Cannot index all of {}. {}", file(), damage.getMessage());
    }
    return rebuilt;
  }

  private Path indexFile() {
    return directory.resolve("index");
  }
}
