package dev.gyre.broker.store;

import dev.gyre.broker.disk.Content;
import dev.gyre.broker.journal.Journal;
import dev.gyre.broker.journal.JournalPosition;
import dev.gyre.broker.journal.JournalReplay;
import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Witness;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * The entries in the journal's stream. A crash can cut the last one short.
 *
 * <pre>
 * 1  create    the copy's name
 * 2  append    int64 copy id, int64 known commit offset, int8 whether to remember the producer, int32 segment size,
 *              int32 batch length, the stamped batch
 * 3  drop      the copy's name
 * 4  truncate  int64 copy id, int64 the new end offset
 * 5  witness   int64 copy id, a {@link Witness}
 * 6  trim      int64 copy id, int64 the new start offset
 * 7  refill    int64 copy id, int32 length, the origin
 * </pre>
 */
final class Entries {
  private static final byte CREATE = 1;
  private static final byte APPEND = 2;
  private static final byte DROP = 3;
  private static final byte TRUNCATE = 4;
  private static final byte WITNESS = 5;
  private static final byte TRIM = 6;
  private static final byte REFILL = 7;

  private final Journal journal;
  private final ByteBuffer appendHeader = ByteBuffer.allocate(26);

  /** What a replay does with each entry. */
  interface Handler {
    default void create(CopyName name) throws IOException {}

    /** The batch is in direct memory, and valid during the call. */
    default void append(long copyId, RecordBatch batch, int segmentBytes, boolean rememberProducer)
        throws IOException {}

    default void commit(long copyId, long offset) throws IOException {}

    default void drop(CopyName name) throws IOException {}

    default void truncate(long copyId, long offset) throws IOException {}

    default void trim(long copyId, long offset) throws IOException {}

    default void refill(long copyId, byte[] origin) throws IOException {}

    default void witness(long copyId, Witness latest) throws IOException {}
  }

  Entries(Journal journal) {
    this.journal = journal;
  }

  void create(CopyName name) {
    write(CREATE, name::write);
  }

  void append(PartitionLog log, RecordBatch batch, int segmentBytes, boolean rememberProducer) {
    write(
        appendHeader
            .clear()
            .put(APPEND)
            .putLong(log.name().id())
            .putLong(log.state().knownCommit())
            .put((byte) (rememberProducer ? 1 : 0))
            .putInt(segmentBytes)
            .putInt(batch.sizeInBytes())
            .flip());
    write(batch.bytes());
  }

  void drop(CopyName name) {
    write(DROP, name::write);
  }

  void truncate(CopyName name, long offset) {
    write(TRUNCATE, name, out -> out.writeLong(offset));
  }

  void witness(CopyName name, Witness latest) {
    write(WITNESS, name, latest::write);
  }

  void trim(CopyName name, long offset) {
    write(TRIM, name, out -> out.writeLong(offset));
  }

  void refill(CopyName name, byte[] origin) {
    write(
        REFILL,
        name,
        out -> {
          out.writeInt(origin.length);
          out.write(origin);
        });
  }

  /** Hands over every whole entry after the position. */
  static void replay(Path directory, JournalPosition from, Handler handler) throws IOException {
    try (var in = new DataInputStream(new JournalReplay(directory, from))) {
      byte[] read = new byte[0];
      ByteBuffer direct = ByteBuffer.allocateDirect(0);
      for (int type; (type = in.read()) >= 0; ) {
        switch (type) {
          case CREATE -> handler.create(CopyName.read(in));
          case DROP -> handler.drop(CopyName.read(in));
          case TRUNCATE -> handler.truncate(in.readLong(), in.readLong());
          case WITNESS -> handler.witness(in.readLong(), Witness.read(in));
          case TRIM -> handler.trim(in.readLong(), in.readLong());
          case REFILL -> handler.refill(in.readLong(), readSized(in));
          case APPEND -> {
            long copyId = in.readLong();
            handler.commit(copyId, in.readLong());
            boolean rememberProducer = in.readBoolean();
            int segmentBytes = in.readInt();
            int length = readLength(in, Limits.MAX_BATCH_BYTES);
            if (length > read.length) {
              read = new byte[Integer.highestOneBit(length) << 1];
              direct = ByteBuffer.allocateDirect(read.length);
            }
            in.readFully(read, 0, length);
            handler.append(
                copyId,
                RecordBatch.at(direct.clear().put(read, 0, length).flip(), 0),
                segmentBytes,
                rememberProducer);
          }
          default -> throw new IOException("The journal has an entry of the unknown type " + type);
        }
      }
    } catch (EOFException cutShort) {
      // The rest of the entry was never synced, so none of it was acknowledged.
    }
  }

  private static int readLength(DataInput in, int maxBytes) throws IOException {
    int length = in.readInt();
    if (length < 0 || length > maxBytes) {
      throw new IOException("The journal has an entry that claims " + length + " bytes");
    }
    return length;
  }

  /** It takes memory only for the bytes that are really there. */
  private static byte[] readSized(DataInputStream in) throws IOException {
    int length = readLength(in, Integer.MAX_VALUE);
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException();
    }
    return bytes;
  }

  private void write(byte type, CopyName name, Content content) {
    write(
        type,
        out -> {
          out.writeLong(name.id());
          content.writeTo(out);
        });
  }

  private void write(byte type, Content content) {
    write(
        ByteBuffer.wrap(
            Content.toBytes(
                out -> {
                  out.writeByte(type);
                  content.writeTo(out);
                })));
  }

  private void write(ByteBuffer bytes) {
    try {
      journal.write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException("The appender was interrupted", e);
    }
  }
}
