package dev.gyre.kafka.records;

import dev.gyre.kafka.wire.Batches;
import dev.gyre.kafka.wire.Call;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * The empty batches that one fetch keeps from kafka-python 2.0, which crashes if it is sent only
 * those that compaction leaves. It asks for the same offset again, and is served from behind them.
 */
final class Gaps {
  private static final int KAFKA_PYTHON_FETCH_VERSION = 4;

  private final Map<PartitionRef, Gap> gaps = new HashMap<>();

  private record Gap(long askedOffset, long endOffset, PartitionData answer) {}

  /** Any other client needs the batches, to learn that it has reached the end. */
  static boolean areKeptFrom(Call call) {
    return call.version() == KAFKA_PYTHON_FETCH_VERSION && call.software().isEmpty();
  }

  /** Where the next fetch has to read, if it asks for this offset. */
  long skip(PartitionRef partition, long askedOffset) {
    Gap gap = gaps.get(partition);
    return gap != null && gap.askedOffset == askedOffset ? gap.endOffset : askedOffset;
  }

  void watch(PartitionRef partition, long askedOffset, long readOffset, PartitionData answer) {
    gaps.put(partition, new Gap(askedOffset, readOffset, answer));
  }

  /** Takes the batches out of each answer that has no record. */
  void withhold() {
    gaps.replaceAll((partition, gap) -> widen(gap));
  }

  private static Gap widen(Gap gap) {
    if (!(gap.answer.records() instanceof Batches batches)) {
      return gap;
    }
    ByteBuffer bytes = batches.bytes().nioBuffer();
    long endOffset = gap.endOffset;
    for (int at = bytes.position(); at < bytes.limit(); ) {
      RecordBatch batch = RecordBatch.at(bytes, at);
      if (batch.recordCount() > 0) {
        return gap;
      }
      endOffset = batch.endOffset();
      at += batch.sizeInBytes();
    }
    return new Gap(gap.askedOffset, endOffset, gap.answer.setRecords(MemoryRecords.EMPTY));
  }
}
