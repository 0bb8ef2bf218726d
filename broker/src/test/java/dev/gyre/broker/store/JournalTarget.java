package dev.gyre.broker.store;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.fuzz.Target;
import dev.gyre.broker.journal.Journal;
import dev.gyre.broker.journal.JournalPosition;
import dev.gyre.broker.journal.JournalReplay;
import dev.gyre.broker.log.BatchReader;
import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.OpenWriters;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Witness;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** A journal, as a start replays it. Most inputs are put in a frame with right checksums first. */
public final class JournalTarget implements Target {
  private static final int FRAME_HEADER_BYTES = 28;

  private final Path scratch;
  private final DataDirectory directory;

  public JournalTarget(Path scratch) throws IOException {
    this.scratch = scratch;
    directory = DataDirectory.lock(scratch.resolve("fuzzed"), TestStore.NO_SYNC);
    directory.format(UUID.randomUUID(), 1);
  }

  @Override
  public List<byte[]> seeds() throws Exception {
    Layout layout = directory.layout();
    Copies copies = copiesIn(layout);
    PartitionLog log = copies.add(new CopyName(1, "t", TestStore.ref(0)));
    var other = new CopyName(2, "t", TestStore.ref(1));
    Path files = Files.createDirectory(scratch.resolve("seed"));
    try (Journal journal = Journal.begin(TestStore.NO_SYNC, files, 0, 65_536, 4 * 65_536)) {
      var entries = new Entries(journal);
      entries.create(log.name());
      entries.create(other);
      entries.append(log, stamped(0, 2), TestStore.SEGMENT_BYTES, true);
      entries.append(log, stamped(2, 3), TestStore.SEGMENT_BYTES, true);
      entries.witness(log.name(), new Witness(1, 2, 3, 2));
      entries.trim(log.name(), 1);
      entries.truncate(log.name(), 2);
      entries.refill(other, log.state().originAt(2));
      entries.drop(other);
      journal.sync().join();
    }
    try (var journal = new JournalReplay(files, JournalPosition.ORIGIN)) {
      byte[] entries = journal.readAllBytes();
      return List.of(entries, frameOf(entries));
    }
  }

  @Override
  public void read(byte[] input) throws IOException {
    Layout layout = directory.layout();
    for (Path copy : FileOps.list(layout.partitions())) {
      FileOps.deleteTree(copy);
    }
    Files.write(layout.checkpoint(), Checkpoint.ofNothing());
    // The first frame's run, which follows its checksum, is 0.
    boolean framed = input.length >= FRAME_HEADER_BYTES && ByteBuffer.wrap(input).getLong(4) == 0;
    Files.write(layout.journal().resolve("0.journal"), framed ? input : frameOf(input));
    Copies copies = copiesIn(layout);
    try {
      Recovery.recover(directory, copies);
      readAll(copies, batch -> {});
    } finally {
      copies.all().forEach(PartitionLog::seal);
    }
  }

  static RecordBatch stamped(int from, int to) {
    RecordBatch batch = TestStore.batch(1, from, to, 0);
    batch.stampOffset(from, 0);
    return batch;
  }

  static Copies copiesIn(Layout layout) {
    return new Copies(layout.partitions(), new OpenWriters(2, TestStore.SMALL.blockBytes()), 1000);
  }

  static void readAll(Copies copies, Consumer<RecordBatch> action) throws IOException {
    for (PartitionLog log : copies.all()) {
      var reader = new BatchReader(log, log.firstOffset(), log.state().endOffset());
      for (RecordBatch batch; (batch = reader.next()) != null; ) {
        action.accept(batch);
      }
    }
  }

  private static byte[] frameOf(byte[] entries) {
    ByteBuffer frame =
        ByteBuffer.allocate(FRAME_HEADER_BYTES + entries.length)
            .putInt(20, entries.length)
            .putInt(24, checksum(entries, 0, entries.length))
            .put(FRAME_HEADER_BYTES, entries);
    return frame.putInt(0, checksum(frame.array(), 4, FRAME_HEADER_BYTES - 4)).array();
  }

  static int checksum(byte[] bytes, int from, int length) {
    var crc = new CRC32C();
    crc.update(bytes, from, length);
    return (int) crc.getValue();
  }
}
