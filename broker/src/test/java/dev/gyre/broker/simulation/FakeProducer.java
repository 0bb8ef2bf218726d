package dev.gyre.broker.simulation;

import dev.gyre.protocol.Limits;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import java.nio.ByteBuffer;
import java.util.List;

/** A producer that names its partition, and knows nothing of splits. */
final class FakeProducer extends Sender {
  /** The size of each record's value. */
  int valueBytes = 1;

  /** In a compacted topic, the key of all its records, or null for a few that keep changing. */
  Byte key;

  double tombstoneChance = 0.3;

  private int backlog;

  FakeProducer(World world, History history, int host) {
    super(world, history, host);
  }

  void produce(int batches) {
    backlog = Math.min(2 * Limits.PRODUCER_WINDOW, backlog + batches);
    wake();
  }

  @Override
  boolean hasBacklog() {
    return backlog > 0;
  }

  @Override
  BatchWriter nextBatch(int sequence) {
    backlog--;
    var writer = new BatchWriter(ByteBuffer.allocate(192 + 3 * valueBytes));
    for (int i = world.dice.between(1, 3); i > 0; i--) {
      byte[] value = new byte[valueBytes];
      value[0] = (byte) (sequence + i);
      byte[] key = history.isCompacted() ? new byte[] {nextKey()} : null;
      boolean deletes = key != null && world.dice.chance(tombstoneChance);
      writer.append(0, key, deletes ? null : value, BatchWriter.flatten(List.of()));
    }
    return writer;
  }

  @Override
  void onSealed(List<RecordBatch> refused) {
    backlog = 0;
  }

  @Override
  void onOutOfStep(int batches) {
    backlog += batches;
  }

  /** Keys fall out of use, so that some stay deleted. */
  private byte nextKey() {
    return key != null ? key : (byte) (history.end() / 8 + world.dice.upTo(4));
  }
}
