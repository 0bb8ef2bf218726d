package dev.gyre.broker.log;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * What a partition remembers of each producer's last batches, so that it can tell a retry from a
 * new batch, and notice one that is missing.
 */
final class ProducerTable {
  private static final long EXPIRY_NANOS = Limits.PRODUCER_EXPIRY.toNanos();

  /**
   * One more than can be uncommitted, so that a truncation leaves the batch that the rest follow.
   */
  private static final int WINDOW = Limits.PRODUCER_WINDOW + 1;

  private final ProducerQuota quota;

  /** Longest silent first. */
  private final LinkedHashMap<Long, Producer> producers = new LinkedHashMap<>();

  private record Stored(short epoch, int baseSequence, int endSequence, long baseOffset) {}

  private static final class Producer {
    final ArrayDeque<Stored> window = new ArrayDeque<>(WINDOW);
    long lastWriteNanos;

    OptionalLong find(RecordBatch batch) {
      for (Stored stored : window) {
        if (stored.epoch == batch.producerEpoch()
            && stored.baseSequence == batch.baseSequence()
            && stored.endSequence == batch.endSequence()) {
          return OptionalLong.of(stored.baseOffset);
        }
      }
      return OptionalLong.empty();
    }
  }

  ProducerTable(ProducerQuota quota) {
    this.quota = quota;
  }

  /**
   * The offset at which the batch is stored already; empty if it is the next one to store.
   *
   * @param mayResume whether a producer that is not remembered may start at this batch
   * @throws GyreException if it is neither
   */
  OptionalLong check(RecordBatch batch, boolean mayResume) {
    if (batch.producerId() == RecordBatch.NO_PRODUCER) {
      return OptionalLong.empty();
    }
    Producer producer = producers.get(batch.producerId());
    int expected = 0;
    if (producer == null) {
      quota.checkRoom();
      expected = mayResume ? Math.max(0, batch.baseSequence()) : 0;
    } else if (batch.producerEpoch() < producer.window.getLast().epoch) {
      throw new GyreException(
          ErrorCode.FENCED,
          "The batch is from epoch %d of its producer, which has gone on to %d."
              .formatted(batch.producerEpoch(), producer.window.getLast().epoch));
    } else if (batch.producerEpoch() == producer.window.getLast().epoch) {
      OptionalLong original = producer.find(batch);
      if (original.isPresent()) {
        return original;
      }
      expected = producer.window.getLast().endSequence;
    }
    if (batch.baseSequence() != expected) {
      throw new GyreException(
          producer == null ? ErrorCode.UNKNOWN_PRODUCER : ErrorCode.OUT_OF_SEQUENCE,
          "The batch has sequence %d, and its producer's next is %d."
              .formatted(batch.baseSequence(), expected));
    }
    return OptionalLong.empty();
  }

  /** The offset at which the batch is stored, if it is. */
  OptionalLong find(RecordBatch batch) {
    Producer producer = producers.get(batch.producerId());
    return producer == null ? OptionalLong.empty() : producer.find(batch);
  }

  /** Notes a batch that is in the log, and not before. */
  void record(RecordBatch batch, long nowNanos) {
    if (batch.producerId() != RecordBatch.NO_PRODUCER) {
      record(
          batch.producerId(),
          new Stored(
              batch.producerEpoch(), batch.baseSequence(), batch.endSequence(), batch.baseOffset()),
          nowNanos);
    }
  }

  private void record(long id, Stored stored, long nowNanos) {
    Producer producer = producers.remove(id);
    if (producer == null) {
      quota.add(1);
      producer = new Producer();
    }
    if (producer.window.size() == WINDOW) {
      producer.window.remove();
    }
    producer.window.add(stored);
    producer.lastWriteNanos = nowNanos;
    producers.put(id, producer);
  }

  /** Forgets the batches from the offset on. */
  void truncate(long offset) {
    int before = producers.size();
    producers
        .values()
        .forEach(producer -> producer.window.removeIf(stored -> stored.baseOffset >= offset));
    producers.values().removeIf(producer -> producer.window.isEmpty());
    quota.add(producers.size() - before);
  }

  /** The first batch that it remembers. */
  OptionalLong firstOffset() {
    return producers.values().stream()
        .mapToLong(producer -> producer.window.getFirst().baseOffset)
        .min();
  }

  void expire(long nowNanos) {
    for (Iterator<Producer> oldest = producers.values().iterator();
        oldest.hasNext() && nowNanos - oldest.next().lastWriteNanos > EXPIRY_NANOS; ) {
      oldest.remove();
      quota.add(-1);
    }
  }

  void clear() {
    quota.add(-producers.size());
    producers.clear();
  }

  long[] baseOffsets() {
    return producers.values().stream()
        .flatMap(producer -> producer.window.stream())
        .mapToLong(Stored::baseOffset)
        .sorted()
        .toArray();
  }

  /** Writes what it knows of the batches before an offset. */
  void write(DataOutput out, long beforeOffset) throws IOException {
    out.writeInt(producers.size());
    for (Map.Entry<Long, Producer> entry : producers.entrySet()) {
      List<Stored> window =
          entry.getValue().window.stream()
              .filter(stored -> stored.baseOffset < beforeOffset)
              .toList();
      out.writeLong(entry.getKey());
      out.writeByte(window.size());
      for (Stored stored : window) {
        out.writeShort(stored.epoch);
        out.writeInt(stored.baseSequence);
        out.writeInt(stored.endSequence);
        out.writeLong(stored.baseOffset);
      }
    }
  }

  /** Each producer's time starts again, so no change of the wall clock can cut it short. */
  void read(DataInput in, long nowNanos) throws IOException {
    for (int i = in.readInt(); i > 0; i--) {
      long id = in.readLong();

      for (int j = in.readByte(); j > 0; j--) {
        record(id, new Stored(in.readShort(), in.readInt(), in.readInt(), in.readLong()), nowNanos);
      }
    }
  }
}
