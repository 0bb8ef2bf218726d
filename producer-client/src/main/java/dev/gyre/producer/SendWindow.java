package dev.gyre.producer;

import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.batch.RecordBatch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The batches of one partition that have a sequence and are not settled. It decides what is sent,
 * sent again or given up, so that a record is stored at most once and in order. It does no I/O.
 *
 * <p>The broker stores a batch only right after its predecessor. So when one is refused, the window
 * waits for the answers to all behind it, and starts again from the oldest.
 *
 * <p>What a sealed partition has not stored goes to its heirs, but only once that is certain. A
 * batch in doubt is sent to the sealed leader again, which answers with its offset or {@code
 * SEALED}.
 */
final class SendWindow {
  private static final long MAX_IDLE_NANOS = Limits.MAX_PRODUCER_IDLE.toNanos();

  private final Compression compression;
  private final LongSupplier newProducerId;
  private final Consumer<Batch> settled;
  private final ArrayDeque<Slot> slots = new ArrayDeque<>(Limits.PRODUCER_WINDOW);

  private long producerId;
  private short epoch = Short.MAX_VALUE;
  private int nextSequence;

  /** False when the broker may not expect {@link #nextSequence}. */
  private boolean inStep;

  private long lastTakenNanos;
  private int inFlight;

  /** Set by a refusal, and cleared by {@link #restart}. Nothing is sent in between. */
  private boolean halted;

  SendWindow(Compression compression, LongSupplier newProducerId, Consumer<Batch> settled) {
    this.compression = compression;
    this.newProducerId = newProducerId;
    this.settled = settled;
  }

  /** A batch's place in the window. */
  static final class Slot {
    final Batch batch;
    private boolean sent;
    private boolean stored;
    private @Nullable GyreException refusal;

    /** Whether an attempt got no verdict, and so may have been stored or may yet be. */
    private boolean uncertain;

    private Slot(Batch batch) {
      this.batch = batch;
    }
  }

  boolean isEmpty() {
    return slots.isEmpty();
  }

  /** Whether it is halted and has all its answers, so that it is time to {@link #restart}. */
  boolean awaitsRestart() {
    return halted && inFlight == 0;
  }

  /** How many more batches it would take. */
  int room() {
    return halted ? 0 : Limits.PRODUCER_WINDOW - slots.size();
  }

  /** The size of the batches that are due to be sent again. */
  int resendBytes() {
    int bytes = 0;
    for (Slot slot : slots) {
      bytes += halted || slot.sent ? 0 : slot.batch.sizeInBytes();
    }
    return bytes;
  }

  /** The next batch to send: one that is due again, else a new one from the source. */
  @Nullable Slot next(Supplier<@Nullable Batch> source, long nowNanos) {
    Slot slot = halted ? null : firstUnsent();
    if (slot == null) {
      Batch batch = room() > 0 ? source.get() : null;
      if (batch == null) {
        return null;
      }
      if (slots.isEmpty() && (!inStep || nowNanos - lastTakenNanos > MAX_IDLE_NANOS)) {
        startSequence();
      }
      lastTakenNanos = nowNanos;
      slot = new Slot(batch);
      slots.add(slot);
      stamp(slot);
    }
    slot.sent = true;
    slot.refusal = null;
    inFlight++;
    return slot;
  }

  void onStored(Slot slot, long baseOffset) {
    slot.stored = true;
    slot.batch.storedAt(baseOffset);
    answered();
  }

  /** The broker says that this attempt stored nothing, or that it cannot tell. */
  void onRefused(Slot slot, GyreException refusal) {
    slot.uncertain |= refusal.code() == ErrorCode.UNCOMMITTED;
    slot.uncertain &= refusal.code() != ErrorCode.SEALED;
    slot.refusal = refusal;
    halted = true;
    answered();
  }

  /** The attempt got no answer of its own. */
  void onLost(Slot slot, GyreException cause) {
    slot.uncertain = true;
    onRefused(slot, cause);
  }

  /** Makes all that is left due again, unless it has met the seal. */
  void restart() {
    if (hasMetSeal()) {
      return;
    }
    halted = false;
    slots.forEach(slot -> slot.sent = slot.stored);
  }

  /** Whether a batch that was begun before the given time is unsettled. */
  boolean hasBatchBefore(long nanos) {
    return !slots.isEmpty() && slots.getFirst().batch.wasBegunBefore(nanos);
  }

  /** When the last batch was begun. There must be one. */
  long lastBegunNanos() {
    return slots.getLast().batch.begunNanos();
  }

  /** Whether some batch may be stored without the window knowing. */
  boolean isInDoubt() {
    return hasInFlight()
        || (!hasMetSeal() && slots.stream().anyMatch(slot -> slot.uncertain && !slot.stored));
  }

  /** Empties it, and returns the batches that are not stored, in order. None may be in doubt. */
  List<Batch> takeUnstored() {
    var unstored = new ArrayList<Batch>();
    while (!slots.isEmpty()) {
      unstored.add(slots.remove().batch);
      settleStored();
    }
    return unstored;
  }

  boolean hasInFlight() {
    return inFlight > 0;
  }

  /** Gives the oldest batch up. Nothing may be in flight. */
  void failOldest(GyreException cause) {
    Slot slot = slots.remove();
    slot.batch.failed(cause, slot.uncertain);
    settled.accept(slot.batch);
    inStep = false;
    settleStored();
  }

  /** If the oldest batch will never be stored, then neither will those behind it. */
  private boolean hasMetSeal() {
    GyreException refusal = slots.isEmpty() ? null : slots.getFirst().refusal;
    return refusal != null && refusal.code() == ErrorCode.SEALED;
  }

  private @Nullable Slot firstUnsent() {
    for (Slot slot : slots) {
      if (!slot.sent) {
        return slot;
      }
    }
    return null;
  }

  private void answered() {
    inFlight--;
    settleStored();
    while (awaitsRestart() && !slots.isEmpty()) {
      Slot oldest = slots.getFirst();
      GyreException refusal = oldest.refusal;
      if (refusal == null || refusal.code().isPassing() || hasMetSeal()) {
        return;
      }
      if (refusal.code().isOutOfSequence() && !oldest.uncertain) {
        // This batch is nowhere, and so neither is any behind it: all can take new numbers.
        startSequence();
        slots.forEach(this::stamp);
        return;
      }
      failOldest(refusal);
    }
  }

  /** Settles in order only, so the broker's window always covers the oldest batch here. */
  private void settleStored() {
    while (!slots.isEmpty() && slots.getFirst().stored) {
      settled.accept(slots.remove().batch);
    }
  }

  /** A higher epoch also makes the broker refuse whatever is still on its way under the old one. */
  private void startSequence() {
    if (epoch == Short.MAX_VALUE) {
      producerId = newProducerId.getAsLong();
      epoch = 0;
    } else {
      epoch++;
    }
    nextSequence = 0;
    inStep = true;
  }

  private void stamp(Slot slot) {
    RecordBatch batch = slot.batch.finish(compression);
    batch.stampProducer(producerId, epoch, nextSequence);
    nextSequence = batch.endSequence();
    slot.uncertain = false;
    slot.refusal = null;
  }
}
