package dev.gyre.broker.store;

import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Witness;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** The part of a replay that touches no file: which copies there are, and what they have seen. */
abstract class Replay implements Entries.Handler {
  private final Copies copies;
  private final Map<Long, PartitionLog> byId = new HashMap<>();

  Replay(Copies copies) {
    this.copies = copies;
    copies.all().forEach(log -> byId.put(log.name().id(), log));
  }

  @Override
  public void create(CopyName name) throws IOException {
    byId.put(name.id(), copies.addStored(name));
  }

  @Override
  public void commit(long copyId, long offset) throws IOException {
    copy(copyId).state().noteCommit(offset);
  }

  @Override
  public void witness(long copyId, Witness latest) throws IOException {
    copy(copyId).state().setWitness(latest);
  }

  @Override
  public void drop(CopyName name) throws IOException {
    PartitionLog log = copy(name.id());
    require(log.name().equals(name), "drop", log);
    byId.remove(name.id());
    copies.drop(name);
  }

  final PartitionLog copy(long id) throws IOException {
    PartitionLog log = byId.get(id);
    if (log == null) {
      throw new IOException(
          "The journal has an entry for the unknown copy " + Long.toHexString(id));
    }
    return log;
  }

  final PartitionLog continuedBy(long id, RecordBatch batch) throws IOException {
    PartitionLog log = copy(id);
    require(log.state().isNext(batch) && batch.endOffset() > batch.baseOffset(), "append", log);
    return log;
  }

  final PartitionLog reaching(long id, long offset, String entry) throws IOException {
    PartitionLog log = copy(id);
    require(offset >= 0 && offset <= log.state().endOffset(), entry, log);
    return log;
  }

  private static void require(boolean fits, String entry, PartitionLog log) throws IOException {
    if (!fits) {
      throw new IOException(
          "The journal's next %s does not fit %s, which ends at offset %d"
              .formatted(entry, log.name(), log.state().endOffset()));
    }
  }
}
