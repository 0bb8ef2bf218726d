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
import java.util.Map;
import java.util.OptionalLong;

/**
 * What a partition remembers of each producer's last batches, so that it can tell a retry from a
 * new batch, and notice one that is missing.
 */
final class ProducerTable {
  private static final long EXPIRY_NANOS = Limits.PRODUCER_EXPIRY.toNanos();

  private final ProducerQuota quota;

  /** Longest silent first. */
  private final LinkedHashMap<Long, Producer> producers = new LinkedHashMap<>();

  private record Stored(int baseSequence, int endSequence, long baseOffset) {}

  private static final class Producer {
    final short epoch;
    final ArrayDeque<Stored> window = new ArrayDeque<>(Limits.PRODUCER_WINDOW);
    long lastWriteNanos;

    Producer(short epoch) {
      this.epoch = epoch;
    }
  }

  ProducerTable(ProducerQuota quota) {
    this.quota = quota;
  }

  /**
   * The offset at which the batch is stored already; empty if it is the next one to store.
   *
   * @throws GyreException if it is neither
   */
  OptionalLong check(RecordBatch batch) {
    if (batch.producerId() == RecordBatch.NO_PRODUCER) {
      return OptionalLong.empty();
    }
    Producer producer = producers.get(batch.producerId());
    int expected = 0;
    if (producer == null) {
      quota.checkRoom();
    } else if (batch.producerEpoch() < producer.epoch) {
      throw new GyreException(
          ErrorCode.OUT_OF_SEQUENCE,
          "The batch is from epoch %d of its producer, which has gone on to %d."
              .formatted(batch.producerEpoch(), producer.epoch));
    } else if (batch.producerEpoch() == producer.epoch) {
      for (Stored stored : producer.window) {
        if (stored.baseSequence == batch.baseSequence()
            && stored.endSequence == batch.endSequence()) {
          return OptionalLong.of(stored.baseOffset);
        }
      }
      expected = producer.window.getLast().endSequence;
    }
    if (batch.baseSequence() != expected) {
      throw new GyreException(
          ErrorCode.OUT_OF_SEQUENCE,
          "The batch has sequence %d, and its producer's next is %d."
              .formatted(batch.baseSequence(), expected));
    }
    return OptionalLong.empty();
  }

  /** Notes a batch that is in the log, and not before. */
  void record(RecordBatch batch, long nowNanos) {
    if (batch.producerId() != RecordBatch.NO_PRODUCER) {
      record(
          batch.producerId(),
          batch.producerEpoch(),
          new Stored(batch.baseSequence(), batch.endSequence(), batch.baseOffset()),
          nowNanos);
    }
  }

  private void record(long id, short epoch, Stored stored, long nowNanos) {
    Producer producer = producers.remove(id);
    if (producer == null) {
      quota.add(1);
    }
    if (producer == null || producer.epoch != epoch) {
      producer = new Producer(epoch);
    }
    if (producer.window.size() == Limits.PRODUCER_WINDOW) {
      producer.window.remove();
    }
    producer.window.add(stored);
    producer.lastWriteNanos = nowNanos;
    producers.put(id, producer);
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

  void write(DataOutput out) throws IOException {
    out.writeInt(producers.size());
    for (Map.Entry<Long, Producer> entry : producers.entrySet()) {
      out.writeLong(entry.getKey());
      out.writeShort(entry.getValue().epoch);
      out.writeByte(entry.getValue().window.size());
      for (Stored stored : entry.getValue().window) {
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
      short epoch = in.readShort();
      for (int j = in.readByte(); j > 0; j--) {
        record(id, epoch, new Stored(in.readInt(), in.readInt(), in.readLong()), nowNanos);
      }
    }
  }
}
