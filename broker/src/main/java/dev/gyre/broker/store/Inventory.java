package dev.gyre.broker.store;

import dev.gyre.broker.journal.JournalPosition;
import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.OpenWriters;
import dev.gyre.broker.log.Witness;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What a stopped broker's directory holds, as its next start would find it. Taking it reads the
 * checkpoint and the journal, and changes nothing.
 *
 * @param lastStopped as {@link DataDirectory#lastStopped}
 */
public record Inventory(Identity identity, @Nullable UUID lastStopped, List<Copy> copies) {

  /** How far one copy of a partition has come. */
  public record Copy(CopyName name, Witness witness, long endOffset) {}

  public static Inventory take(Path root) throws IOException {
    var layout = new Layout(root);
    Identity identity = StoreInspector.identityOf(layout);
    if (DataDirectory.isLocked(layout)) {
      throw new IOException("Its broker is running. Stop every broker first");
    }
    var copies = new Copies(layout.partitions(), new OpenWriters(0, 0), Integer.MAX_VALUE);
    JournalPosition checkpointed = Recovery.loadCheckpoint(layout, copies);
    try {
      Entries.replay(layout.journal(), checkpointed, new Tail(copies));
    } catch (UncheckedIOException e) {
      throw new IOException("Its journal has an entry that cannot be read", e);
    }
    return new Inventory(
        identity,
        DataDirectory.lastStopped(layout),
        copies.all().stream()
            .map(log -> new Copy(log.name(), log.state().witness(), log.state().endOffset()))
            .toList());
  }

  /** As {@link DataDirectory#clusterFile}. */
  public static Path clusterFile(Path root) {
    return new Layout(root).cluster();
  }

  public void write(DataOutput out) throws IOException {
    out.writeUTF(identity.clusterId().toString());
    out.writeInt(identity.brokerId());
    out.writeUTF(identity.directoryId().toString());
    out.writeInt(identity.format());
    out.writeUTF(Objects.toString(lastStopped, ""));
    out.writeInt(copies.size());
    for (Copy copy : copies) {
      copy.name.write(out);
      copy.witness.write(out);
      out.writeLong(copy.endOffset);
    }
  }

  public static Inventory read(DataInput in) throws IOException {
    var identity =
        new Identity(
            UUID.fromString(in.readUTF()),
            in.readInt(),
            UUID.fromString(in.readUTF()),
            in.readInt());
    String stopped = in.readUTF();
    var copies = new ArrayList<Copy>();
    for (int i = in.readInt(); i > 0; i--) {
      copies.add(new Copy(CopyName.read(in), Witness.read(in), in.readLong()));
    }
    return new Inventory(identity, stopped.isEmpty() ? null : UUID.fromString(stopped), copies);
  }

  /** Follows the journal in the logs' states, and leaves their files alone. */
  private static final class Tail extends Replay {
    Tail(Copies copies) {
      super(copies);
    }

    @Override
    public void append(long copyId, RecordBatch batch, int segmentBytes, boolean rememberProducer)
        throws IOException {
      continuedBy(copyId, batch).state().add(batch, /* rememberProducer= */ false, 0);
    }

    @Override
    public void truncate(long copyId, long offset) throws IOException {
      reaching(copyId, offset, "truncation").state().truncate(offset);
    }

    @Override
    public void refill(long copyId, byte[] origin) throws IOException {
      copy(copyId).state().beginAt(origin, 0);
    }
  }
}
