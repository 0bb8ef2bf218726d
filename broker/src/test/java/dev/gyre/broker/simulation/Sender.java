package dev.gyre.broker.simulation;

import dev.gyre.broker.replication.Append;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** An idempotent producer's sends to one partition, with a full window. It retries for ever. */
abstract class Sender extends Client {
  /** The offset of each batch that it has settled. */
  final List<Long> offsets = new ArrayList<>();

  private final ArrayDeque<Slot> window = new ArrayDeque<>();
  private long id;
  private int nextSequence;

  /** After a refusal it waits for all its answers, and starts again from the oldest batch. */
  private boolean halted;

  private static final class Slot {
    RecordBatch batch;
    boolean sent;
    long offset = -1;
    GyreException refusal;
  }

  Sender(World world, History history, int host) {
    super(world, history, host);
    id = world.nextProducerId++;
  }

  abstract boolean hasBacklog();

  /** Takes the batch that begins at a sequence out of the backlog. */
  abstract BatchWriter nextBatch(int sequence);

  /** These are not in the log, and never will be. */
  abstract void onSealed(List<RecordBatch> refused);

  /** After a loss, it has given up on batches that may or may not be in the log. */
  abstract void onOutOfStep(int batches);

  /** Nothing that it has sent is in doubt any longer. */
  void onSettled() {}

  final boolean isSettled() {
    return window.isEmpty();
  }

  @Override
  final boolean isDone() {
    return isSettled() && !hasBacklog();
  }

  @Override
  final void act() {
    if (halted) {
      return;
    }
    while (window.size() < Limits.PRODUCER_WINDOW && hasBacklog()) {
      window.add(nextSlot());
    }
    for (Slot slot : window) {
      if (!slot.sent && slot.offset < 0) {
        slot.sent = true;
        send((broker, reply) -> append(slot, broker, reply));
      }
    }
  }

  @Override
  final void onDisconnect() {
    halted = false;
    for (Slot slot : window) {
      slot.sent = false;
      slot.refusal = null;
    }
  }

  private Slot nextSlot() {
    var slot = new Slot();
    slot.batch = nextBatch(nextSequence).finish(Compression.NONE);
    slot.batch.stampProducer(id, (short) 0, nextSequence);
    nextSequence = slot.batch.endSequence();
    return slot;
  }

  private void append(Slot slot, FakeBroker broker, Consumer<Runnable> reply) {
    Consumer<GyreException> refuse = cause -> reply.accept(() -> onRefused(slot, broker, cause));
    if (!broker.leads(partition)) {
      refuse.accept(World.NOT_LEADER);
      return;
    }
    broker.appender.runBulky(
        () -> {
          long end = broker.logs.find(partition).state().endOffset();
          LongConsumer acknowledge =
              offset -> {
                if (offset < end) {
                  world.count(Sight.DUPLICATE);
                  if (history.node.seal() != null) {
                    world.count(Sight.DUPLICATE_AT_A_SEAL);
                  }
                  RecordBatch original = broker.logs.copy(partition).batchAt(offset);
                  if (original == null || original.isThinned()) {
                    world.count(Sight.DUPLICATE_OF_DELETED);
                  }
                }
                history.onAcknowledged(broker, slot.batch, offset);
                reply.accept(() -> onStored(slot, offset));
              };
          broker.replicator.append(
              List.of(
                  new Append(partition, FakeLogs.copyOf(slot.batch), answer(acknowledge, refuse))));
        });
  }

  private void onStored(Slot slot, long offset) {
    world.clock.note(() -> "%s is stored at %d".formatted(name(slot), offset));
    slot.offset = offset;
    onAnswer();
  }

  private void onRefused(Slot slot, FakeBroker broker, GyreException cause) {
    world.clock.note(
        () -> "%s is refused by %d: %s".formatted(name(slot), broker.id, cause.code()));
    slot.refusal = cause;
    halted = true;
    onAnswer();
  }

  private void onAnswer() {
    while (!window.isEmpty() && window.getFirst().offset >= 0) {
      offsets.add(window.remove().offset);
    }
    if (halted && unanswered() == 0) {
      GyreException refusal = window.getFirst().refusal;
      // A full disk is the application's to wait for.
      if (refusal != null && !refusal.code().isPassing() && refusal.code() != ErrorCode.DISK_FULL) {
        giveUp(refusal);
      }
      disconnect();
    }
    if (isSettled()) {
      onSettled();
    }
  }

  /** The oldest batch is refused for good, so none after it can be stored. */
  private void giveUp(GyreException refusal) {
    if (refusal.code() == ErrorCode.SEALED) {
      List<RecordBatch> refused = window.stream().map(slot -> slot.batch).toList();
      refused.forEach(history.descent::onRefused);
      onSealed(refused);
    } else {
      // Only a loss can put a sequence out of step.
      Check.NO_SEND_IS_REFUSED_FOR_GOOD.require(
          refusal.code().isOutOfSequence() && history.lossEpoch() >= 0,
          () -> "%s in %s: %s".formatted(name(window.getFirst()), history, refusal.getMessage()));
      onOutOfStep(window.size());
      id = world.nextProducerId++;
      nextSequence = 0;
    }
    window.clear();
  }

  private static String name(Slot slot) {
    return "sequence %d of producer %d"
        .formatted(slot.batch.baseSequence(), slot.batch.producerId());
  }
}
