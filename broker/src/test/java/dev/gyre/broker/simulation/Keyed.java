package dev.gyre.broker.simulation;

import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import dev.gyre.ring.KeyPartitioner;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A record of a {@link KeyedProducer}.
 *
 * @param serial counts the records of its key from its producer
 */
record Keyed(int producer, int key, int serial) {
  static final int KEYS = 12;

  /** Those among the records of a batch in an elastic topic, which have keys, by offset. */
  static SortedMap<Long, Keyed> in(RecordBatch batch) {
    var found = new TreeMap<Long, Keyed>();
    var cursor = new RecordCursor();
    for (cursor.open(batch); cursor.next() && cursor.hasKey(); ) {
      ByteBuffer value = ByteBuffer.wrap(cursor.value());
      found.put(cursor.offset(), new Keyed(value.get(), cursor.key()[0], value.getShort()));
    }
    return found;
  }

  static long pointOf(int key) {
    return KeyPartitioner.point(bytesOf(key));
  }

  int rootAmong(int roots) {
    return KeyPartitioner.partition(bytesOf(key), roots);
  }

  void writeTo(BatchWriter writer) {
    byte[] value = ByteBuffer.allocate(3).put((byte) producer).putShort((short) serial).array();
    writer.append(0, bytesOf(key), value, BatchWriter.flatten(List.of()));
  }

  private static byte[] bytesOf(int key) {
    return new byte[] {(byte) key};
  }
}
