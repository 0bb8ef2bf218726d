package dev.gyre.broker.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.fuzz.Target;
import dev.gyre.broker.journal.JournalPosition;
import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * A stored log, as consumers and {@code gyre log verify} read it. The first byte of an input
 * chooses what the rest replaces: the segment's batches, or the content of its index or of the
 * checkpoint, which get right checksums. No record may come out other than it went in.
 */
public final class SegmentTarget implements Target {
  private final Layout layout;
  private final List<Part> parts;

  /**
   * @param start how much of the file stays as it is
   */
  private record Part(Path file, long start, byte[] content, boolean checked) {
    static Part ofChecked(Path file) throws IOException {
      byte[] all = Files.readAllBytes(file);
      return new Part(file, 0, Arrays.copyOf(all, all.length - Integer.BYTES), true);
    }

    void write(byte[] replacement) throws IOException {
      try (var out = new RandomAccessFile(file.toFile(), "rw")) {
        out.setLength(start);
        out.seek(start);
        out.write(replacement);
        if (checked) {
          out.writeInt(JournalTarget.checksum(replacement, 0, replacement.length));
        }
      }
    }
  }

  public SegmentTarget(Path scratch) throws Exception {
    DataDirectory directory = DataDirectory.lock(scratch, TestStore.NO_SYNC);
    directory.format(UUID.randomUUID(), 1);
    layout = directory.layout();
    Copies copies = JournalTarget.copiesIn(layout);
    PartitionLog log = copies.add(new CopyName(1, "t", TestStore.ref(0)));
    for (int from = 0; from < 6; from += 2) {
      log.append(JournalTarget.stamped(from, from + 2), TestStore.SEGMENT_BYTES, true, 0);
    }
    log.seal();
    new Checkpoint(copies, JournalPosition.ORIGIN).store(directory, () -> {});
    Segment segment = log.segments().get(0);
    ByteBuffer first = TestStore.batch(1, 0, 2, 0).bytes();
    int magic = 16;
    String mark = StandardCharsets.ISO_8859_1.decode(first.position(magic)).toString();
    long start = TestStore.find(segment.file(), mark) - magic - Integer.BYTES;
    byte[] batches =
        Arrays.copyOfRange(
            Files.readAllBytes(segment.file()), (int) start, (int) (start + segment.sizeInBytes()));
    // A segment's name is partly random, and one seed should give one run.
    String random = segment.directory().getFileName().toString();
    Path fixed =
        Files.move(segment.directory(), log.directory().resolve("0".repeat(20) + ".00000000"));
    String checkpoint = Files.readString(layout.checkpoint(), StandardCharsets.ISO_8859_1);
    Files.writeString(
        layout.checkpoint(),
        checkpoint.replace(random, fixed.getFileName().toString()),
        StandardCharsets.ISO_8859_1);
    parts =
        List.of(
            new Part(fixed.resolve(segment.file().getFileName()), start, batches, false),
            Part.ofChecked(fixed.resolve("index")),
            Part.ofChecked(layout.checkpoint()));
  }

  @Override
  public List<byte[]> seeds() {
    return IntStream.range(0, parts.size())
        .mapToObj(
            i ->
                ByteBuffer.allocate(1 + parts.get(i).content.length)
                    .put((byte) i)
                    .put(parts.get(i).content)
                    .array())
        .toList();
  }

  @Override
  public void read(byte[] input) throws IOException {
    if (input.length == 0) {
      return;
    }
    for (Part part : parts) {
      part.write(part.content);
    }
    parts
        .get(Math.floorMod(input[0], parts.size()))
        .write(Arrays.copyOfRange(input, 1, input.length));
    StoreInspector.inspect(
        layout.root(),
        new StoreInspector.Visitor() {
          @Override
          public boolean wants(CopyName copy) {
            return true;
          }

          @Override
          public void batch(CopyName copy, RecordBatch batch) {
            assertGenuine(batch);
          }

          @Override
          public void damage(Path file, String problem) {}
        });
    Copies copies = JournalTarget.copiesIn(layout);
    Checkpoint.load(layout, copies);
    JournalTarget.readAll(copies, SegmentTarget::assertGenuine);
    for (PartitionLog log : copies.all()) {
      for (Segment segment : log.segments()) {
        segment.offsetAtTime(3, 0);
      }
    }
  }

  private static void assertGenuine(RecordBatch batch) {
    var records = new RecordCursor();
    for (records.open(batch); records.next(); ) {
      assertThat(new String(records.value(), UTF_8)).isEqualTo("" + records.timestamp());
    }
  }
}
