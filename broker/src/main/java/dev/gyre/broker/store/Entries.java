package dev.gyre.broker.store;

import dev.gyre.broker.journal.Journal;
import dev.gyre.broker.journal.JournalPosition;
import dev.gyre.broker.journal.JournalReplay;
import dev.gyre.broker.log.CopyName;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * The entries in the journal's stream. A crash can cut the last one short.
 *
 * <pre>
 * 1  create  the copy's name
 * 2  append  int64 copy id, int32 segment size, int32 batch length, the stamped batch
 * 3  drop    the copy's name
 * </pre>
 */
final class Entries {
  private static final byte CREATE = 1;
  private static final byte APPEND = 2;
  private static final byte DROP = 3;

  private final Journal journal;
  private final ByteBuffer appendHeader = ByteBuffer.allocate(17);

  /** What a replay does with each entry. */
  interface Handler {
    void create(CopyName name) throws IOException;

    /** The batch is in direct memory, and valid during the call. */
    void append(long copyId, RecordBatch batch, int segmentBytes) throws IOException;

    void drop(CopyName name) throws IOException;
  }

  Entries(Journal journal) {
    this.journal = journal;
  }

  void create(CopyName name) throws IOException, InterruptedException {
    write(CREATE, name);
  }

  void append(CopyName name, RecordBatch batch, int segmentBytes)
      throws IOException, InterruptedException {
    journal.write(
        appendHeader
            .clear()
            .put(APPEND)
            .putLong(name.id())
            .putInt(segmentBytes)
            .putInt(batch.sizeInBytes())
            .flip());
    journal.write(batch.bytes());
  }

  void drop(CopyName name) throws IOException, InterruptedException {
    write(DROP, name);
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
          case APPEND -> {
            long copyId = in.readLong();
            int segmentBytes = in.readInt();
            int length = in.readInt();
            if (length > read.length) {
              read = new byte[Integer.highestOneBit(length) << 1];
              direct = ByteBuffer.allocateDirect(read.length);
            }
            in.readFully(read, 0, length);
            handler.append(
                copyId,
                RecordBatch.at(direct.clear().put(read, 0, length).flip(), 0),
                segmentBytes);
          }
          default -> throw new IOException("The journal has an entry of the unknown type " + type);
        }
      }
    } catch (EOFException cutShort) {
      // The rest of the entry was never synced, so none of it was acknowledged.
    }
  }

  private void write(byte type, CopyName name) throws IOException, InterruptedException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new DataOutputStream(bytes)) {
      out.writeByte(type);
      name.write(out);
    }
    journal.write(ByteBuffer.wrap(bytes.toByteArray()));
  }
}
