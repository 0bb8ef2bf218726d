package dev.gyre.broker.upkeep;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;

/**
 * The latest offset of each key in a stretch of a log, in bounded memory. Keys are known by a hash
 * of 128 bits, under a seed that no producer sees.
 */
public final class KeyMap {
  /** Both halves of the hash, and the offset plus one, so that a free slot is all zeros. */
  private static final int SLOT_LONGS = 3;

  private static final int SLOT_BYTES = SLOT_LONGS * Long.BYTES;

  private final RecordCursor records = new RecordCursor();
  private final Hasher128 hasher;
  private final long[] slots;
  private final int capacity;
  private int room;
  private long endOffset;

  /**
   * For the records from one offset up to another, as far as their keys fit in {@code maxBytes}.
   */
  public KeyMap(long fromOffset, long toOffset, int maxBytes, long seed) {
    hasher = Hashing.xxh3_128(seed);
    room = (int) Math.max(1, Math.min(toOffset - fromOffset, maxBytes / SLOT_BYTES * 3L / 4));
    capacity = room + room / 3 + 1;
    slots = new long[capacity * SLOT_LONGS];
    endOffset = fromOffset;
  }

  /** The offset before which it has seen every record. It may lie inside a batch. */
  public long endOffset() {
    return endOffset;
  }

  /** Takes the log's next batch. Returns false if it has no room for all of it. */
  public boolean add(RecordBatch batch) {
    for (records.open(batch); records.next(); ) {
      byte[] key = records.key();
      if (key != null
          && records.offset() >= endOffset
          && !put(hasher.hashBytesTo128Bits(key), records.offset())) {
        endOffset = records.offset();
        return false;
      }
    }
    endOffset = Math.max(endOffset, batch.endOffset());
    return true;
  }

  /** The key's latest offset, or -1. */
  long latest(byte[] key) {
    return slots[find(hasher.hashBytesTo128Bits(key)) + 2] - 1;
  }

  private boolean put(HashValue128 hash, long offset) {
    int at = find(hash);
    if (slots[at + 2] == 0) {
      if (room == 0) {
        return false;
      }
      room--;
      slots[at] = hash.getMostSignificantBits();
      slots[at + 1] = hash.getLeastSignificantBits();
    }
    slots[at + 2] = offset + 1;
    return true;
  }

  /** The hash's slot, or the free one that it would take. */
  private int find(HashValue128 hash) {
    long high = hash.getMostSignificantBits();
    long low = hash.getLeastSignificantBits();
    int at = (int) (((low >>> Integer.SIZE) * capacity) >>> Integer.SIZE) * SLOT_LONGS;
    while (slots[at + 2] != 0 && (slots[at] != high || slots[at + 1] != low)) {
      at = at + SLOT_LONGS == slots.length ? 0 : at + SLOT_LONGS;
    }
    return at;
  }
}
