package dev.gyre.broker.group;

import dev.gyre.broker.replication.Answer;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes a coordinator's entries to its log, and holds back what it says until they are committed.
 *
 * <p>One batch is on its way at a time, with all that gathered meanwhile. One that fails is sent
 * again, which changes nothing if it was stored after all. So the log always holds a prefix of what
 * the coordinator did, and the coordinator never has to undo anything.
 */
final class Ledger {
  private static final int BATCH_BYTES = 512 << 10;

  /** How long requests wait for the log. Each holds memory that other requests need. */
  private static final int PATIENCE_TICKS = 30;

  private final GroupLog log;
  private final LongSupplier wallClock;
  private final ArrayDeque<Entry> uncommitted = new ArrayDeque<>();
  private final ArrayDeque<Word> words = new ArrayDeque<>();
  private ByteBuffer buffer = ByteBuffer.allocateDirect(0);
  private long committedEntries;
  private long wordCount;

  private boolean busy;
  private int busyTicks;
  private boolean retryDue = true;

  /** Why requests are refused, until the log answers again. */
  private @Nullable GyreException trouble;

  /**
   * Something to say once the entries before it are committed, and the leader has been confirmed
   * since.
   *
   * @param reply null unless it answers a request, which can be refused instead
   */
  private record Word(
      long number, long entries, Runnable say, @Nullable CompletableFuture<?> reply) {}

  Ledger(GroupLog log, LongSupplier wallClock) {
    this.log = log;
    this.wallClock = wallClock;
  }

  void add(Entry entry) {
    uncommitted.add(entry);
  }

  void whenSettled(Runnable say, @Nullable CompletableFuture<?> reply) {
    words.add(new Word(++wordCount, committedEntries + uncommitted.size(), say, reply));
  }

  @Nullable GyreException trouble() {
    return trouble;
  }

  /** Whether members may be waiting for the log, so that their silence says nothing. */
  boolean isStalled() {
    return trouble != null || busyTicks > 1;
  }

  void onTick() {
    retryDue = true;
    if (busy && ++busyTicks == PATIENCE_TICKS) {
      onTrouble("Its leader waits for a disk or a follower.");
    }
  }

  void flush() {
    if (busy || !retryDue || (uncommitted.isEmpty() && words.isEmpty() && trouble == null)) {
      return;
    }
    busy = true;
    if (uncommitted.isEmpty()) {
      log.confirm(answerFor(0));
    } else {
      RecordBatch batch = nextBatch();
      log.append(batch, answerFor(batch.recordCount()));
    }
  }

  private void refuseAll(GyreException cause) {
    words.removeIf(word -> word.reply != null && word.reply.completeExceptionally(cause));
  }

  /** Says nothing more. */
  void end(GyreException cause) {
    refuseAll(cause);
    words.clear();
  }

  private RecordBatch nextBatch() {
    reserve(RecordBatch.HEADER_BYTES, null);
    var writer = new BatchWriter(buffer);
    byte[] @Nullable [] noHeaders = BatchWriter.flatten(List.of());
    long nowMillis = wallClock.getAsLong();
    for (Iterator<Entry> all = uncommitted.iterator();
        all.hasNext() && writer.sizeInBytes() < BATCH_BYTES; ) {
      Entry entry = all.next();
      byte[] key = EntryFormat.key(entry);
      byte[] value = EntryFormat.value(entry);
      reserve(
          writer.sizeInBytes()
              + (int) BatchWriter.roomFor(BatchWriter.contentBytes(key, value, noHeaders), 0),
          writer);
      writer.append(nowMillis, key, value, noHeaders);
    }
    RecordBatch batch = writer.finish(Compression.NONE);
    batch.stampProducer(RecordBatch.NO_PRODUCER, (short) -1, -1);
    return batch;
  }

  private void reserve(int bytes, @Nullable BatchWriter writer) {
    if (bytes > buffer.capacity()) {
      buffer = ByteBuffer.allocateDirect(2 * Integer.highestOneBit(bytes));
      if (writer != null) {
        writer.moveTo(buffer);
      }
    }
  }

  private Answer answerFor(int entries) {
    long lastWord = wordCount;
    return new Answer() {
      @Override
      public void give(long offset) {
        onAnswered();
        trouble = null;
        committedEntries += entries;
        for (int i = 0; i < entries; i++) {
          uncommitted.remove();
        }
        while (!words.isEmpty()
            && words.getFirst().number <= lastWord
            && words.getFirst().entries <= committedEntries) {
          words.remove().say.run();
        }
      }

      @Override
      public void refuse(GyreException cause) {
        onAnswered();
        retryDue = false;
        onTrouble(String.valueOf(cause.getMessage()));
      }
    };
  }

  private void onAnswered() {
    busy = false;
    busyTicks = 0;
  }

  private void onTrouble(String reason) {
    trouble =
        new GyreException(
            ErrorCode.UNAVAILABLE,
            "The group's partition of %s takes no writes. %s".formatted(Groups.TOPIC, reason));
    refuseAll(trouble);
  }
}
