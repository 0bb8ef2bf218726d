package dev.gyre.broker.simulation;

import dev.gyre.broker.replication.Append;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** An idempotent producer with a full window, which retries for ever. */
final class FakeProducer extends Client {
  /** The offset of each batch that it has settled. */
  final List<Long> offsets = new ArrayList<>();

  /** The size of each record's value. */
  int valueBytes = 1;

  /** In a compacted topic, the key of all its records, or null for a few that keep changing. */
  Byte key;

  double tombstoneChance = 0.3;

  private final ArrayDeque<Slot> window = new ArrayDeque<>();
  private long id;
  private int nextSequence;
  private int backlog;

  /** After a refusal it waits for all its answers, and starts again from the oldest batch. */
  private boolean halted;

  private static final class Slot {
    RecordBatch batch;
    boolean sent;
    long offset = -1;
    GyreException refusal;
  }

  FakeProducer(World world, History history, int host) {
    super(world, history, host);
    id = world.nextProducerId++;
  }

  void produce(int batches) {
    backlog = Math.min(2 * Limits.PRODUCER_WINDOW, backlog + batches);
    wake();
  }

  @Override
  boolean isDone() {
    return backlog == 0 && window.isEmpty();
  }

  @Override
  void act() {
    if (halted) {
      return;
    }
    for (; backlog > 0 && window.size() < Limits.PRODUCER_WINDOW; backlog--) {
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
  void onDisconnect() {
    halted = false;
    for (Slot slot : window) {
      slot.sent = false;
      slot.refusal = null;
    }
  }

  private Slot nextSlot() {
    var writer = new BatchWriter(ByteBuffer.allocate(192 + 3 * valueBytes));
    for (int i = world.dice.between(1, 3); i > 0; i--) {
      byte[] value = new byte[valueBytes];
      value[0] = (byte) (nextSequence + i);
      byte[] key = history.isCompacted() ? new byte[] {nextKey()} : null;
      boolean deletes = key != null && world.dice.chance(tombstoneChance);
      writer.append(0, key, deletes ? null : value, BatchWriter.flatten(List.of()));
    }
    var slot = new Slot();
    slot.batch = writer.finish(Compression.NONE);
    slot.batch.stampProducer(id, (short) 0, nextSequence);
    nextSequence = slot.batch.endSequence();
    return slot;
  }

  /** Keys fall out of use, so that some stay deleted. */
  private byte nextKey() {
    return key != null ? key : (byte) (history.end() / 8 + world.dice.upTo(4));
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
    if (!halted || unanswered() > 0) {
      return;
    }
    Slot oldest = window.getFirst();
    GyreException refusal = oldest.refusal;
    // A full disk is the application's to wait for. Only a loss can put a sequence out of step.
    if (refusal != null && !refusal.code().isPassing() && refusal.code() != ErrorCode.DISK_FULL) {
      Check.NO_SEND_IS_REFUSED_FOR_GOOD.require(
          refusal.code().isOutOfSequence() && history.lossEpoch() >= 0,
          () -> "%s in %s: %s".formatted(name(oldest), history, refusal.getMessage()));
      backlog += window.size();
      window.clear();
      id = world.nextProducerId++;
      nextSequence = 0;
    }
    disconnect();
  }

  private static String name(Slot slot) {
    return "sequence %d of producer %d"
        .formatted(slot.batch.baseSequence(), slot.batch.producerId());
  }
}
