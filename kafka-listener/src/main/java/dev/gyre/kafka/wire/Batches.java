package dev.gyre.kafka.wire;

import io.netty.buffer.ByteBuf;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordsSend;

/**
 * Record batches back to back, which a reply carries without copying them. Whoever made it releases
 * the memory.
 */
public record Batches(ByteBuf bytes) implements BaseRecords {
  @Override
  public int sizeInBytes() {
    return bytes.readableBytes();
  }

  @Override
  public RecordsSend<? extends BaseRecords> toSend() {
    return MemoryRecords.readableRecords(bytes.nioBuffer()).toSend();
  }
}
