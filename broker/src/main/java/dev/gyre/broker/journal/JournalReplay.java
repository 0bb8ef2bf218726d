package dev.gyre.broker.journal;

import dev.gyre.broker.disk.FileOps;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the journal from a checkpoint's position to its end. A frame is written only once the one
 * before it is durable, so only the last can be torn. Damage anywhere else is a loss of
 * acknowledged bytes, and is reported instead of being taken for the end.
 */
public final class JournalReplay extends InputStream {
  private final Path directory;
  private final ArrayDeque<Found> frames;
  private final ByteBuffer payload = ByteBuffer.allocate(FrameHeader.MAX_FRAME_BYTES).flip();

  /** The position that the next frame has to continue from. */
  private long position;

  private @Nullable Path openFile;
  private @Nullable FileChannel channel;

  private record Found(FrameHeader header, Path file, long offset) {}

  public JournalReplay(Path directory, JournalPosition from) throws IOException {
    this.directory = directory;
    var found = new ArrayList<Found>();

    for (Path file : JournalFiles.list(directory)) {
      findFrames(file, from, found);
    }
    found.sort(Comparator.comparingLong(frame -> frame.header.position()));
    frames = new ArrayDeque<>(found);
    position = from.bytes();
    if (position > 0 && frames.isEmpty()) {
      throw damaged();
    }
  }

  @Override
  public int read() throws IOException {
    return fill() ? Byte.toUnsignedInt(payload.get()) : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, payload.remaining());
    payload.get(into, offset, count);
    return count;
  }

  @Override
  public void close() throws IOException {
    if (channel != null) {
      channel.close();
    }
  }

  /** Hops from header to header. Where there is none, the next is at most one frame away. */
  private static void findFrames(Path file, JournalPosition from, List<Found> found)
      throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(FrameHeader.BYTES);
    try (var in = FileChannel.open(file)) {
      long size = in.size();
      long offset = 0;
      for (long lastEnd = 0; offset < size && offset - lastEnd <= FrameHeader.MAX_FRAME_BYTES; ) {
        FrameHeader header = FrameHeader.read(FileOps.read(in, bytes.clear(), offset));
        if (header != null && offset == 0 && header.run() > from.run()) {
          throw new IOException(
              file
                  + " is newer than the checkpoint. The directory mixes files from different times");
        }
        if (header == null || header.run() != from.run()) {
          offset += FileOps.BLOCK_BYTES;
          continue;
        }
        if (header.endPosition() >= from.bytes()) {
          found.add(new Found(header, file, offset));
        }
        offset += header.frameBytes();
        lastEnd = offset;
      }
    }
  }

  private boolean fill() throws IOException {
    while (!payload.hasRemaining()) {
      Found next = frames.poll();
      if (next == null) {
        return false;
      }
      FrameHeader header = next.header;
      if (header.position() > position || header.endPosition() < position) {
        throw damaged();
      }
      if (header.endPosition() > position) {
        load(next);
      }
    }
    return true;
  }

  private void load(Found frame) throws IOException {
    if (channel == null || !frame.file.equals(openFile)) {
      close();
      openFile = frame.file;
      channel = FileChannel.open(frame.file);
    }
    FrameHeader header = frame.header;
    FileOps.read(
        channel, payload.clear().limit(header.payloadBytes()), frame.offset + FrameHeader.BYTES);
    if (FrameHeader.checksum(payload) == header.payloadChecksum()) {
      payload.position((int) (position - header.position()));
      position = header.endPosition();
    } else if (frames.isEmpty()) {
      payload.limit(0);
    } else {
      throw damaged();
    }
  }

  private IOException damaged() {
    return new IOException(
        "The journal in "
            + directory
            + " is damaged or incomplete at position "
            + position
            + ", before its end");
  }
}
