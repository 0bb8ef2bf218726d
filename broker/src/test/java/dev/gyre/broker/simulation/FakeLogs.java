package dev.gyre.broker.simulation;

import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.Logs;
import dev.gyre.broker.log.ProducerQuota;
import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.broker.log.Witness;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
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

  private final Map<PartitionRef, Copy> live = new LinkedHashMap<>();
  private final Map<PartitionRef, Copy> onDisk = new LinkedHashMap<>();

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

  private record Waiter(long position, Runnable onDurable) {}

  @Override
  public ReplicaLog find(PartitionRef partition) {
    return live.containsKey(partition) ? new Journaled(partition, live.get(partition)) : null;
  }

  @Override
  public ReplicaLog create(PartitionRef partition, String topic) {
    if (live.putIfAbsent(partition, new Copy()) != null) {
      throw new IllegalStateException("There is a copy of " + partition + " already");
    }
    journal.add(() -> onDisk.put(partition, new Copy()));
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
          long commit = copy.state.knownCommit();
          journal.add(() -> onDisk.get(partition).state.noteCommit(commit));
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

  /** The batches from one offset up to another. */
  public List<RecordBatch> read(PartitionRef partition, long from, long to) {
    List<RecordBatch> all = batches(partition);
    return List.copyOf(all.subList(countBefore(all, from), countBefore(all, Math.max(from, to))));
  }

  List<RecordBatch> batches(PartitionRef partition) {
    return live.containsKey(partition) ? live.get(partition).batches : List.of();
  }

  List<RecordBatch> durableBatches(PartitionRef partition) {
    return onDisk.containsKey(partition) ? onDisk.get(partition).batches : List.of();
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
    int count = batches.size();
    while (count > 0 && batches.get(count - 1).endOffset() > offset) {
      count--;
    }
    return count;
  }

  private static final class Copy {
    final LogState state = new LogState(new ProducerQuota(Integer.MAX_VALUE));
    final List<RecordBatch> batches = new ArrayList<>();
    long sizeInBytes;

    void append(RecordBatch batch, boolean rememberProducer) {
      if (!state.isNext(batch)) {
        throw new IllegalStateException("The log cannot go on with offset " + batch.baseOffset());
      }
      state.add(batch, rememberProducer, 0);
      batches.add(batch);
      sizeInBytes += batch.sizeInBytes();
    }

    void truncate(long offset) {
      int kept = countBefore(batches, offset);
      if (kept == 0 ? offset > firstOffset() : offset != batches.get(kept - 1).endOffset()) {
        throw new IllegalStateException("No batch starts at offset " + offset);
      }
      state.truncate(offset);
      batches.subList(kept, batches.size()).clear();
      sizeInBytes = batches.stream().mapToLong(RecordBatch::sizeInBytes).sum();
    }

    long firstOffset() {
      return batches.isEmpty() ? state.endOffset() : batches.get(0).baseOffset();
    }

    void trim(long offset) {
      state.trim(offset);
      batches.subList(0, countBefore(batches, offset)).clear();
      sizeInBytes = batches.stream().mapToLong(RecordBatch::sizeInBytes).sum();
    }

    Copy reloaded() {
      var copy = new Copy();
      var bytes = new ByteArrayOutputStream();
      try {
        state.write(new DataOutputStream(bytes));
        copy.state.read(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())), 0);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      copy.batches.addAll(batches);
      copy.sizeInBytes = sizeInBytes;
      return copy;
    }
  }

  private final class Journaled implements ReplicaLog {
    private final PartitionRef partition;
    private final Copy copy;

    Journaled(PartitionRef partition, Copy copy) {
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
      change(log -> log.trim(offset));
    }

    @Override
    public void refill(byte[] origin) {
      change(
          log -> {
            log.truncate(0);
            log.state.beginAt(origin, 0);
          });
    }

    @Override
    public void witness(Witness latest) {
      change(log -> log.state.setWitness(latest));
    }

    private void change(Consumer<Copy> change) {
      if (live.get(partition) != copy) {
        throw new IllegalStateException("The copy of " + partition + " has been dropped");
      }
      change.accept(copy);
      journal.add(() -> change.accept(onDisk.get(partition)));
    }
  }
}
