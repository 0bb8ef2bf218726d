package dev.gyre.producer;

import dev.gyre.protocol.Compression;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Divides a batch that a sealed partition has not stored among the partition's heirs. */
final class BatchDivider {
  private final BufferBudget budget;
  private final Ledger ledger;

  BatchDivider(BufferBudget budget, Ledger ledger) {
    this.budget = budget;
    this.ledger = ledger;
  }

  /**
   * Returns the batches that replace this one, at most one for each heir. They have its deadline
   * and its place in the ledger. It never waits for memory.
   */
  List<Batch> divide(Batch whole, Heirs heirs) {
    if (heirs.isSole()) {
      whole.redirect(heirs.partitionOf(null));
      return List.of(whole);
    }
    var parts = new ArrayList<Batch>();
    sharesOf(whole, heirs).forEach((heir, share) -> parts.add(pack(whole, heir, share)));
    ledger.divide(whole, parts.size());
    // Only now, or waiting senders would take the room and the overdrafts would add up.
    budget.free(whole.buffer());
    return parts;
  }

  private static Map<Integer, List<Unpacked>> sharesOf(Batch whole, Heirs heirs) {
    var shares = new TreeMap<Integer, List<Unpacked>>();
    var cursor = new RecordCursor();
    cursor.open(whole.finish(Compression.NONE));
    for (int index = 0; cursor.next(); index++) {
      var record = new Unpacked(cursor, whole.callback(index));
      shares.computeIfAbsent(heirs.partitionOf(record.key), heir -> new ArrayList<>()).add(record);
    }
    return shares;
  }

  /** The size is known only once it is written, so that is done on the heap first. */
  private Batch pack(Batch whole, int heir, List<Unpacked> share) {
    long room = RecordBatch.HEADER_BYTES + share.stream().mapToLong(Unpacked::room).sum();
    Batch part = whole.emptyPart(heir, Unpooled.wrappedBuffer(new byte[(int) room]));
    for (Unpacked record : share) {
      part.append(
          record.timestampMillis, record.key, record.value, record.headers, record.callback);
    }
    part.moveTo(budget.overdraw((int) part.bytesNeededWith(0)));
    return part;
  }

  private static final class Unpacked {
    final long timestampMillis;
    final byte @Nullable [] key;
    final byte @Nullable [] value;
    final byte[] @Nullable [] headers;
    final Callback callback;

    Unpacked(RecordCursor cursor, Callback callback) {
      timestampMillis = cursor.timestamp();
      key = cursor.key();
      value = cursor.value();
      headers = BatchWriter.flatten(cursor.headers());
      this.callback = callback;
    }

    long room() {
      return BatchWriter.roomFor(BatchWriter.contentBytes(key, value, headers), headers.length / 2);
    }
  }
}
