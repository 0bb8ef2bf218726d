package dev.gyre.broker.simulation;

import dev.gyre.broker.disk.Content;
import dev.gyre.broker.log.Cleaning;
import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.ProducerQuota;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** One log of a {@link FakeLogs}, as it is in memory or as it is on the disk. */
final class FakeCopy {
  final LogState state = new LogState(new ProducerQuota(Integer.MAX_VALUE));
  final List<RecordBatch> batches = new ArrayList<>();
  long sizeInBytes;

  long firstOffset() {
    return batches.isEmpty() ? state.endOffset() : batches.get(0).baseOffset();
  }

  /** The batch that covers an offset before the end, or null if that has been trimmed away. */
  RecordBatch batchAt(long offset) {
    return offset < firstOffset() ? null : batches.get(FakeLogs.countBefore(batches, offset));
  }

  void append(RecordBatch batch, boolean rememberProducer) {
    if (!state.isNext(batch)) {
      throw new IllegalStateException("The log cannot go on with offset " + batch.baseOffset());
    }
    state.add(batch, rememberProducer, 0);
    batches.add(batch);
    sizeInBytes += batch.sizeInBytes();
  }

  void truncate(long offset) {
    int kept = FakeLogs.countBefore(batches, offset);
    if (kept == 0 ? offset > firstOffset() : offset != batches.get(kept - 1).endOffset()) {
      throw new IllegalStateException("No batch starts at offset " + offset);
    }
    state.truncate(offset);
    splice(kept, batches.size(), List.of());
  }

  /** Batches go only up to a multiple of {@code segmentOffsets}, as whole segments do. */
  void trim(long offset, int segmentOffsets) {
    state.trim(offset);
    splice(0, FakeLogs.countBefore(batches, offset - offset % segmentOffsets), List.of());
  }

  /** Puts batches in the place of a run of others, if those are still there. */
  boolean replace(List<RecordBatch> run, List<RecordBatch> rewritten) {
    int index = Collections.indexOfSubList(batches, run);
    if (index >= 0) {
      splice(index, index + run.size(), rewritten);
      if (rewritten.stream().anyMatch(RecordBatch::isThinned)) {
        state.noteThinned();
      }
    }
    return index >= 0;
  }

  /** Returns what gives another copy of the same log all that only a checkpoint stores. */
  Consumer<FakeCopy> checkpoint() {
    long commit = state.knownCommit();
    Cleaning cleaning = state.cleaning();
    List<RecordBatch> thinned = state.isThinned() ? List.copyOf(batches) : null;
    return stored -> {
      stored.state.noteCommit(commit);
      stored.state.setCleaning(cleaning);
      if (thinned != null) {
        stored.splice(0, stored.batches.size(), thinned);
        stored.state.noteThinned();
      }
    };
  }

  FakeCopy reloaded() {
    var copy = new FakeCopy();
    try {
      copy.state.read(
          new DataInputStream(new ByteArrayInputStream(Content.toBytes(state::write))), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    copy.splice(0, 0, batches);
    return copy;
  }

  private void splice(int from, int to, List<RecordBatch> others) {
    batches.subList(from, to).clear();
    batches.addAll(from, others);
    sizeInBytes = batches.stream().mapToLong(RecordBatch::sizeInBytes).sum();
  }
}
