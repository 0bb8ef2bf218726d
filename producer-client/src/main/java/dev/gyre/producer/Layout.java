package dev.gyre.producer;

import static java.util.Objects.requireNonNull;

import dev.gyre.ring.Lineage;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A topic's queues at one moment. A sealed partition keeps its queue, and so its keys, until it is
 * retired. So all of a key's unsettled records are in one partition, which keeps them in order.
 */
final class Layout {
  static final Layout EMPTY =
      new Layout(Lineage.of(0), new PartitionQueue[0], new int[0], new Heirs[0]);

  private final Lineage lineage;

  /** By partition. A retired one has none. */
  private final @Nullable PartitionQueue[] queues;

  private final int[] writable;

  /**
   * By partition, filled in on demand and handed on to the next layout. Threads that race work out
   * the same immutable value.
   */
  private final @Nullable Heirs[] heirs;

  private Layout(
      Lineage lineage, @Nullable PartitionQueue[] queues, int[] writable, @Nullable Heirs[] heirs) {
    this.lineage = lineage;
    this.queues = queues;
    this.writable = writable;
    this.heirs = heirs;
  }

  /**
   * A partition that is sealed when it is first heard of has no records here, and starts retired.
   */
  Layout grownTo(Lineage later, IntFunction<PartitionQueue> newQueue) {
    @Nullable PartitionQueue[] all = Arrays.copyOf(queues, later.size());
    for (int partition = queues.length; partition < all.length; partition++) {
      all[partition] = later.isSealed(partition) ? null : newQueue.apply(partition);
    }
    return new Layout(
        later,
        all,
        IntStream.range(0, all.length).filter(id -> isWritable(later, id)).toArray(),
        Arrays.copyOf(heirs, all.length));
  }

  /** With a sealed partition retired. */
  Layout without(int partition) {
    @Nullable PartitionQueue[] rest = queues.clone();
    rest[partition] = null;
    @Nullable Heirs[] next = heirs.clone();
    for (int retired = 0; retired < next.length; retired++) {
      Heirs known = next[retired];
      next[retired] = known == null ? null : known.after(lineage, id -> rest[id] == null);
    }
    return new Layout(lineage, rest, writable, next);
  }

  Lineage lineage() {
    return lineage;
  }

  /** The partitions whose leaders take new records. Never empty, and not to be changed. */
  int[] writable() {
    return writable;
  }

  /** In the order of their partitions. */
  List<PartitionQueue> queues() {
    return Arrays.stream(queues).filter(Objects::nonNull).toList();
  }

  /** The partition's queue, or once it is retired that of its heir for the key. */
  PartitionQueue queueFor(int partition, byte @Nullable [] key) {
    PartitionQueue own = queues[partition];
    return own != null ? own : queueOf(heirsOf(partition).partitionOf(key));
  }

  /** That of a partition which is not retired. */
  PartitionQueue queueOf(int partition) {
    return requireNonNull(queues[partition]);
  }

  Heirs heirsOf(int retired) {
    Heirs known = heirs[retired];
    if (known == null) {
      known = new Heirs(retired, lineage, partition -> queues[partition] == null);
      heirs[retired] = known;
    }
    return known;
  }

  private static boolean isWritable(Lineage lineage, int partition) {
    List<Integer> parents = lineage.parents(partition);
    return !lineage.isSealed(partition)
        && (parents.isEmpty() || parents.stream().anyMatch(lineage::isSealed));
  }
}
