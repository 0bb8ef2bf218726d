package dev.gyre.broker.simulation;

import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.Logs;
import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.broker.log.Witness;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A broker's logs in memory, with a journal. Nothing becomes durable until its owner calls {@link
 * #force}.
 */
public final class FakeLogs implements Logs {
  public static final long AMPLE_BYTES = 1L << 40;

  private final Map<PartitionRef, FakeCopy> live = new LinkedHashMap<>();
  private final Map<PartitionRef, FakeCopy> onDisk = new LinkedHashMap<>();

  /** The entries that are not durable yet. Each makes its change to {@link #onDisk}. */
  private final ArrayDeque<Runnable> journal = new ArrayDeque<>();

  private final ArrayDeque<Waiter> waiters = new ArrayDeque<>();
  private long durable;
  private boolean full;

  /** What was spare when the disk had no logs. */
  private long roomBytes = AMPLE_BYTES;

  /** What dropped logs take up until they are reclaimed. */
  private long droppedBytes;

  private Consumer<PartitionRef> onDrop = partition -> {};
  private Consumer<PartitionRef> onTruncate = partition -> {};
  private Consumer<PartitionRef> onRefill = partition -> {};

  /** How many offsets go together when a log is trimmed. */
  int segmentOffsets = 1;

  private record Waiter(long position, Runnable onDurable) {}

  @Override
  public ReplicaLog find(PartitionRef partition) {
    return live.containsKey(partition) ? new Journaled(partition, live.get(partition)) : null;
  }

  @Override
  public ReplicaLog create(PartitionRef partition, String topic) {
    if (live.putIfAbsent(partition, new FakeCopy()) != null) {
      throw new IllegalStateException("There is a copy of " + partition + " already");
    }
    journal.add(() -> onDisk.put(partition, new FakeCopy()));
    return find(partition);
  }

  @Override
  public void drop(PartitionRef partition) {
    onDrop.accept(partition);
    droppedBytes += live.remove(partition).sizeInBytes;
    journal.add(() -> onDisk.remove(partition));
  }

  @Override
  public void reclaim(Runnable onDone) {
    long freed = droppedBytes;
    checkpoint();
    // Deleting takes a round of its own, so later syncs overtake it.
    sync(
        () ->
            sync(
                () -> {
                  droppedBytes = Math.max(0, droppedBytes - freed);
                  onDone.run();
                }));
  }

  @Override
  public long spareBytes() {
    return full ? -1 : roomBytes - usedBytes();
  }

  @Override
  public void sync(Runnable onDurable) {
    waiters.add(new Waiter(written(), onDurable));
  }

  /** The journal's end, counted in entries. */
  public long written() {
    return durable + journal.size();
  }

  public long durable() {
    return durable;
  }

  public boolean isSyncWanted() {
    return !waiters.isEmpty();
  }

  /** Makes the journal durable up to a position, and hands over the tasks that waited for that. */
  public void force(long position, Consumer<Runnable> tasks) {
    for (; durable < position; durable++) {
      journal.remove().run();
    }
    while (!waiters.isEmpty() && waiters.getFirst().position <= durable) {
      tasks.accept(waiters.remove().onDurable);
    }
  }

  /** Takes a checkpoint, which counts once the journal is durable up to here. */
  public void checkpoint() {
    live.forEach(
        (partition, copy) -> {
          Consumer<FakeCopy> store = copy.checkpoint();
          journal.add(() -> store.accept(onDisk.get(partition)));
        });
  }

  /** Starts again from what is durable, and from this many of the entries after that. */
  public void crash(long keptEntries) {
    waiters.clear();
    force(durable + keptEntries, task -> {});
    journal.clear();
    droppedBytes = 0;
    live.clear();
    onDisk.forEach((partition, copy) -> live.put(partition, copy.reloaded()));
  }

  public void setFull(boolean isFull) {
    full = isFull;
  }

  /** Makes this much spare now, as other files on the disk would. */
  public void setSpare(long bytes) {
    roomBytes = usedBytes() + bytes;
  }

  /** The batches from one offset up to another; none if the first has been trimmed away. */
  public List<RecordBatch> read(PartitionRef partition, long from, long to) {
    List<RecordBatch> all = copy(partition).batches;
    return from < copy(partition).firstOffset()
        ? List.of()
        : List.copyOf(all.subList(countBefore(all, from), countBefore(all, Math.max(from, to))));
  }

  /** An empty one if there is none. */
  FakeCopy copy(PartitionRef partition) {
    return live.containsKey(partition) ? live.get(partition) : new FakeCopy();
  }

  FakeCopy durableCopy(PartitionRef partition) {
    return onDisk.containsKey(partition) ? onDisk.get(partition) : new FakeCopy();
  }

  void afterRefill(Consumer<PartitionRef> listener) {
    onRefill = listener;
  }

  void afterTruncation(Consumer<PartitionRef> listener) {
    onTruncate = listener;
  }

  void beforeDrop(Consumer<PartitionRef> listener) {
    onDrop = listener;
  }

  private long usedBytes() {
    return droppedBytes + live.values().stream().mapToLong(copy -> copy.sizeInBytes).sum();
  }

  static RecordBatch copyOf(RecordBatch batch) {
    return RecordBatch.at(ByteBuffer.allocate(batch.sizeInBytes()).put(batch.bytes()), 0);
  }

  /** How many of the batches end at the offset or before it. */
  static int countBefore(List<RecordBatch> batches, long offset) {
    int low = 0;
    for (int high = batches.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (batches.get(middle).endOffset() > offset) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  private final class Journaled implements ReplicaLog {
    private final PartitionRef partition;
    private final FakeCopy copy;

    Journaled(PartitionRef partition, FakeCopy copy) {
      this.partition = partition;
      this.copy = copy;
    }

    @Override
    public LogState state() {
      return copy.state;
    }

    @Override
    public long sizeInBytes() {
      return copy.sizeInBytes;
    }

    @Override
    public void append(RecordBatch batch, int segmentBytes, boolean rememberProducer) {
      if (full) {
        throw new GyreException(ErrorCode.DISK_FULL, "The disk is full.");
      }
      RecordBatch stored = copyOf(batch);
      long commit = copy.state.knownCommit();
      change(
          log -> {
            log.state.noteCommit(commit);
            log.append(stored, rememberProducer);
          });
    }

    @Override
    public void truncate(long offset) {
      change(log -> log.truncate(offset));
      onTruncate.accept(partition);
    }

    @Override
    public long firstOffset() {
      return copy.firstOffset();
    }

    @Override
    public void trim(long offset) {
      int together = segmentOffsets;
      change(log -> log.trim(offset, together));
    }

    @Override
    public void refill(byte[] origin) {
      change(
          log -> {
            log.truncate(0);
            log.state.beginAt(origin, 0);
          });
      onRefill.accept(partition);
    }

    @Override
    public void witness(Witness latest) {
      change(log -> log.state.setWitness(latest));
    }

    private void change(Consumer<FakeCopy> change) {
      if (live.get(partition) != copy) {
        throw new IllegalStateException("The copy of " + partition + " has been dropped");
      }
      change.accept(copy);
      journal.add(() -> change.accept(onDisk.get(partition)));
    }
  }
}
