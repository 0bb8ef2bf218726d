package dev.gyre.broker.simulation;

import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seal;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * The checks on one partition's seal, and on what has to wait for those of its parents. A loss
 * voids a stored end until it is stored anew.
 */
final class Descent {
  private final World world;
  private final History history;

  /** The partition's loss epoch when its end was stored. */
  private int storedAfterLoss;

  Descent(World world, History history) {
    this.world = world;
    this.history = history;
  }

  boolean hasChildren() {
    return history != world.groups && !world.shape.isLeaf(history.partition.partition());
  }

  /** What ZooKeeper has, or -1. */
  long storedEnd() {
    return history.node == null || history.node.seal() == null ? -1 : history.node.seal().end();
  }

  /** Whether it is a leaf, or is sealed where its history ends. */
  boolean isCarriedOut() {
    return !hasChildren() || storedEnd() == history.end();
  }

  void onNode(PartitionNode last, PartitionNode next) {
    if (Objects.equals(last.seal(), next.seal())) {
      return;
    }
    if (last.seal() == null) {
      Check.SEALED_ONLY_WHEN_SUCCEEDED.require(
          hasChildren() && children().allMatch(child -> child.node != null), history::toString);
      checkParentsSealed(parent -> true);
    } else {
      boolean isFirst = last.seal().equals(Seal.ORDERED);
      Check.SEAL_IS_FINAL.require(
          storedEnd() >= 0 && (isFirst || storedAfterLoss != next.lossEpoch()), history::toString);
      storedAfterLoss = next.lossEpoch();
      if (isFirst) {
        world.count(children().count() == 1 ? Sight.SEALED_BY_A_MERGE : Sight.SEALED_BY_A_SPLIT);
      }
    }
    world.onTurningPoint(world.dice.pick(next.replicas()));
  }

  /** Whoever leads, or could be elected, has just the log that was sealed. */
  void checkEnd() {
    long end = storedEnd();
    if (end < 0 || storedAfterLoss != history.lossEpoch()) {
      return;
    }
    Check.SEAL_IS_FINAL.require(history.end() == end, history::toString);
    FakeBroker leader = history.leader();
    for (Machine machine : world.machines) {
      if (history.hasWholeSeat(machine) || (leader != null && leader.machine == machine)) {
        long live = machine.logs.copy(history.partition).state.endOffset();
        long durable = machine.logs.durableCopy(history.partition).state.endOffset();
        Check.SEALED_END_IS_EVERY_LEADERS_END.require(
            live == end && (durable == end || history.topic.everUnsynced()),
            () ->
                "broker %d ends at %d, and its disk at %d, in %s"
                    .formatted(machine.id, live, durable, history));
      }
    }
  }

  void onCommitted(RecordBatch batch) {
    Check.CHILD_WAITS_FOR_THE_SEAL.require(
        parents().findAny().isEmpty() || parents().anyMatch(one -> one.descent.storedEnd() >= 0),
        history::toString);
    if (history != world.groups && world.setup.isElastic()) {
      world.keys.onCommitted(history, batch);
    }
  }

  void checkParentsSealed(Predicate<History> concerned) {
    Check.CHILD_WAITS_FOR_THE_SEAL.require(
        parents().filter(concerned).allMatch(parent -> parent.descent.storedEnd() >= 0),
        history::toString);
  }

  /** A producer takes it as final that a batch is not here. */
  void onRefused(RecordBatch refused) {
    boolean isAbsent =
        history.committed.stream()
            .noneMatch(
                batch ->
                    batch.producerId() == refused.producerId()
                        && batch.baseSequence() == refused.baseSequence());
    Check.REFUSED_AT_A_SEAL_IS_NOT_STORED.require(
        storedEnd() >= 0 && (isAbsent || history.lossEpoch() >= 0),
        () ->
            "sequence %d of producer %d in %s"
                .formatted(refused.baseSequence(), refused.producerId(), history));
  }

  /** A consumer at this offset is told that there will be no more. */
  void onReadToTheEnd(long offset) {
    Check.NO_RECORD_IS_PASSED_OVER.require(
        offset == storedEnd() || history.lossEpoch() >= 0,
        () -> "a stream ends at %d in %s".formatted(offset, history));
  }

  /** Whether a reader at these offsets has all of every ancestor that has suffered no loss. */
  boolean isDueAt(ToLongFunction<PartitionRef> offsets) {
    return parents()
        .allMatch(
            parent -> {
              long end = parent.descent.storedEnd();
              return end >= 0
                  && (offsets.applyAsLong(parent.partition) >= end || parent.lossEpoch() >= 0)
                  && parent.descent.isDueAt(offsets);
            });
  }

  private Stream<History> parents() {
    return history == world.groups
        ? Stream.of()
        : world.shape.parents(history.partition.partition()).stream().map(world.partitions::get);
  }

  private Stream<History> children() {
    return world.shape.children(history.partition.partition()).stream().map(world.partitions::get);
  }
}
