package dev.gyre.protocol.message;

import dev.gyre.protocol.batch.RecordBatch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Pushes whole, committed batches. The frame's payload has them as they lie in their segment, so
 * that the kernel can send them from the file: see {@link #nextBatch}. A stream's first batch may
 * begin before the offset that was asked for.
 */
public record Delivery(long stream) implements Control {
  /** The least credit that a delivery uses up, which bounds how many small ones can pile up. */
  private static final int MIN_COST = 512;

  /** The credit that a delivery with this payload uses up. */
  public static int cost(int payloadBytes) {
    return Math.max(MIN_COST, payloadBytes);
  }

  /** Where the batch after this one starts: past padding to a multiple of four, and four more. */
  public static int nextBatch(int position, int batchBytes) {
    return position + ((batchBytes + 3) & ~3) + 4;
  }

  /**
   * The batches in a payload, unverified. Throws {@link dev.gyre.protocol.GyreException} if their
   * lengths do not add up.
   */
  public static List<RecordBatch> batchesOf(ByteBuffer payload) {
    var batches = new ArrayList<RecordBatch>();
    for (int at = 0; at < payload.limit(); ) {
      RecordBatch batch = RecordBatch.at(payload, at);
      batches.add(batch);
      at = nextBatch(at, batch.sizeInBytes());
    }
    return batches;
  }

  static Delivery read(FieldReader in) {
    return new Delivery(in.getLong());
  }

  @Override
  public void write(FieldWriter out) {
    out.putLong(stream);
  }
}
