package dev.gyre.protocol.batch;

import dev.gyre.protocol.Compression;
import dev.gyre.protocol.Header;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Builds batches for tests. */
final class Batches {
  private Batches() {}

  /** A record, in a form that compares by content. */
  record Plain(long timestamp, ByteBuffer key, ByteBuffer value, List<Header> headers) {}

  static List<Plain> random(Random random) {
    return Stream.generate(
            () ->
                new Plain(
                    random.nextBoolean() ? random.nextInt(1000) : random.nextLong(Long.MAX_VALUE),
                    wrap(bytes(random, 20)),
                    wrap(bytes(random, random.nextInt(10) == 0 ? 20_000 : 200)),
                    Stream.generate(() -> new Header("hé" + random.nextInt(3), bytes(random, 9)))
                        .limit(random.nextInt(3))
                        .toList()))
        .limit(1 + random.nextInt(80))
        .toList();
  }

  static RecordBatch write(List<Plain> records, Compression compression) {
    var writer = new BatchWriter(ByteBuffer.allocateDirect(RecordBatch.HEADER_BYTES));
    int capacity = RecordBatch.HEADER_BYTES;
    for (Plain record : records) {
      byte[][] headers = BatchWriter.flatten(record.headers);
      byte[] key = array(record.key);
      byte[] value = array(record.value);
      int needed =
          writer.sizeInBytes()
              + (int)
                  BatchWriter.roomFor(
                      BatchWriter.contentBytes(key, value, headers), record.headers.size());
      if (needed > capacity) {
        capacity = Math.max(needed, capacity > 100_000 ? 2 * capacity : 0);
        writer.moveTo(ByteBuffer.allocate(capacity));
      }
      writer.append(record.timestamp, key, value, headers);
    }
    RecordBatch batch = writer.finish(compression);
    batch.stampProducer(7, (short) 3, 11);
    return batch;
  }

  static List<Plain> read(RecordBatch batch) {
    var records = new ArrayList<Plain>();
    var cursor = new RecordCursor();
    for (cursor.open(batch); cursor.next(); ) {
      records.add(
          new Plain(
              cursor.timestamp(), wrap(cursor.key()), wrap(cursor.value()), cursor.headers()));
    }
    return records;
  }

  static ByteBuffer wrap(byte[] bytes) {
    return bytes == null ? null : ByteBuffer.wrap(bytes);
  }

  static byte[] array(ByteBuffer bytes) {
    return bytes == null ? null : ByteBufUtil.getBytes(Unpooled.wrappedBuffer(bytes));
  }

  private static byte[] bytes(Random random, int maxLength) {
    if (random.nextInt(8) == 0) {
      return null;
    }
    byte[] bytes = new byte[random.nextInt(maxLength)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (i % 7 == 0 ? random.nextInt() : i % 3);
    }
    return bytes;
  }
}
