package dev.gyre.broker.store;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.journal.JournalPosition;
import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.OpenWriters;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.broker.log.SegmentScanner;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.batch.BatchValidator;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Reads a broker's directory as the next start would find it, and changes nothing. */
public final class StoreInspector {
  /**
   * Told what the directory holds. Each partition's batches come in order. They include deleted
   * records whose space has not come back yet.
   */
  public interface Visitor {
    /** Whether to read this copy. It is asked once for each, also for an empty one. */
    boolean wants(CopyName copy);

    /** A batch whose checksum and records are sound. It is valid during the call. */
    void batch(CopyName copy, RecordBatch batch);

    /** A file, or a batch in it, cannot be read. */
    void damage(Path file, String problem);
  }

  private final Visitor visitor;
  private final BatchValidator validator = new BatchValidator();
  private final Map<Long, CopyName> wanted = new HashMap<>();

  /** By copy, the offsets that the journal's entries from here on truncate it to, in order. */
  private final Map<Long, Deque<Long>> cuts = new HashMap<>();

  /** The copies that the journal drops. Their files may be gone already. */
  private final Set<Long> dropped = new HashSet<>();

  private StoreInspector(Visitor visitor) {
    this.visitor = visitor;
  }

  /** Throws if the directory is no broker's, or has no readable checkpoint. */
  public static Identity inspect(Path root, Visitor visitor) throws IOException {
    var layout = new Layout(root);
    Identity identity = identityOf(layout);
    new StoreInspector(visitor).inspect(layout);
    return identity;
  }

  static Identity identityOf(Layout layout) throws IOException {
    if (!Files.exists(layout.identity())) {
      throw new IOException(
          layout.root() + " is not a broker's data directory: it has no identity file.");
    }
    return Identity.read(layout.identity());
  }

  private void inspect(Layout layout) throws IOException {
    var copies = new Copies(layout.partitions(), new OpenWriters(0, 0), Integer.MAX_VALUE);
    JournalPosition checkpointed = Checkpoint.load(layout, copies);
    lookAhead(layout, checkpointed);
    Comparator<PartitionLog> byName =
        Comparator.<PartitionLog, String>comparing(log -> log.name().topic())
            .thenComparingInt(log -> log.name().partition().partition());
    for (PartitionLog log : copies.all().stream().sorted(byName).toList()) {
      if (consider(log.name())) {
        for (Segment segment : log.segments()) {
          inspect(log.name(), segment);
        }
      }
    }
    try {
      Entries.replay(layout.journal(), checkpointed, new Tail(layout.journal()));
    } catch (IOException e) {
      if (DataDirectory.isLocked(layout)) {
        throw new IOException(
            "The running broker changed its journal while it was being read. Try again, or stop the broker.",
            e);
      }
      visitor.damage(layout.journal(), FileOps.describe(e) + ".");
    }
  }

  private void lookAhead(Layout layout, JournalPosition checkpointed) {
    try {
      Entries.replay(
          layout.journal(),
          checkpointed,
          new Entries.Handler() {
            @Override
            public void truncate(long copyId, long offset) {
              cuts.computeIfAbsent(copyId, id -> new ArrayDeque<>()).add(offset);
            }

            @Override
            public void refill(long copyId, byte[] origin) {
              truncate(copyId, 0);
            }

            @Override
            public void drop(CopyName name) {
              dropped.add(name.id());
            }
          });
    } catch (IOException reportedLater) {
      // The replay for the batches comes to the same place.
    }
  }

  private boolean consider(CopyName copy) {
    return !dropped.contains(copy.id())
        && visitor.wants(copy)
        && wanted.put(copy.id(), copy) == null;
  }

  private void inspect(CopyName copy, Segment segment) {
    try (var scanner = new SegmentScanner(segment)) {
      for (RecordBatch batch; (batch = scanner.next()) != null; ) {
        visit(copy, batch, segment.file());
      }
    } catch (GyreException e) {
      visitor.damage(segment.file(), String.valueOf(e.getMessage()));
    } catch (IOException e) {
      visitor.damage(segment.file(), "It cannot be read: " + e + ".");
    }
  }

  private void visit(CopyName copy, RecordBatch batch, Path file) {
    Deque<Long> later = cuts.get(copy.id());
    if (later != null && later.stream().anyMatch(offset -> offset <= batch.baseOffset())) {
      return;
    }
    try {
      if (batch.isThinned()) {
        validator.validateThinned(batch);
      } else {
        validator.validate(batch.bytes(), Limits.MAX_RECORD_BYTES);
      }
    } catch (GyreException e) {
      visitor.damage(
          file, "At offset " + batch.baseOffset() + " of " + copy + ": " + e.getMessage());
      return;
    }
    visitor.batch(copy, batch);
  }

  /** What came after the checkpoint. */
  private final class Tail implements Entries.Handler {
    private final Path journal;

    Tail(Path journal) {
      this.journal = journal;
    }

    @Override
    public void create(CopyName name) {
      consider(name);
    }

    @Override
    public void append(long copyId, RecordBatch batch, int segmentBytes, boolean rememberProducer) {
      CopyName copy = wanted.get(copyId);
      if (copy != null) {
        visit(copy, batch, journal);
      }
    }

    @Override
    public void truncate(long copyId, long offset) {
      cuts.getOrDefault(copyId, new ArrayDeque<>()).poll();
    }

    @Override
    public void refill(long copyId, byte[] origin) {
      truncate(copyId, 0);
    }
  }
}
