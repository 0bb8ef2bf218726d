package dev.gyre.broker.access;

import dev.gyre.broker.replica.Bounds;
import dev.gyre.broker.replica.PartitionReader;
import dev.gyre.broker.replica.ReadService;
import dev.gyre.protocol.message.FetchCopies;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce.Outcome;
import dev.gyre.protocol.message.ReadCopy;
import dev.gyre.protocol.message.Right;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * The methods of {@link ReadService}. Records take the read right. Offsets and sizes are for anyone
 * who sees the topic.
 */
public final class GuardedReads {
  private final Visit visit;
  private final Partitions partitions;
  private final ReadService reads;

  GuardedReads(Visit visit, Partitions partitions, ReadService reads) {
    this.visit = visit;
    this.partitions = partitions;
    this.reads = reads;
  }

  /**
   * The reader fails once the right is revoked. While the user is over its quota the reader is not
   * ready and plans nothing, and {@code onNews} runs when its turn has come.
   */
  public PartitionReader open(PartitionRef partition, long offset, Runnable onNews) {
    Rights rights = visit.rights();
    if (rights.isUnlimited()) {
      return reads.open(partition, offset, onNews);
    }
    String topic = partitions.require(rights, Right.READ, partition);
    PartitionReader reader = reads.open(partition, offset, onNews);
    reader.passThrough(new Tap(visit, topic, onNews));
    return reader;
  }

  /** For brokers only. */
  public PartitionReader openCopy(ReadCopy request, Runnable onNews) {
    visit.rights().requireBroker();
    return reads.openCopy(request, onNews);
  }

  public Bounds bounds(PartitionRef partition) {
    requireSight(visit.rights(), partition);
    return reads.bounds(partition);
  }

  public long timestampAt(PartitionRef partition, long offset) {
    requireSight(visit.rights(), partition);
    return reads.timestampAt(partition, offset);
  }

  public CompletableFuture<Void> confirmLeadership(PartitionRef partition) {
    return visit.attempt(
        rights -> {
          requireSight(rights, partition);
          return reads.confirmLeadership(partition);
        });
  }

  public CompletableFuture<List<Offsets>> offsets(ListOffsets request, Executor searchers) {
    return visit.attempt(
        rights ->
            partitions.screen(
                rights,
                null,
                request.partitions(),
                partition -> partition,
                Offsets::refused,
                seen ->
                    reads.offsets(
                        new ListOffsets(seen, request.timestamp(), request.enoughEnd()),
                        searchers)));
  }

  public CompletableFuture<List<Outcome>> ends(List<PartitionRef> wanted, long enoughEnd) {
    return visit.attempt(
        rights ->
            partitions.screen(
                rights,
                null,
                wanted,
                partition -> partition,
                Outcome::refused,
                seen -> reads.ends(seen, enoughEnd)));
  }

  public FetchCopies.Reply copies(List<PartitionRef> wanted) {
    Rights rights = visit.rights();
    return reads.copies(rights.seesCluster() ? wanted : partitions.masked(rights, wanted));
  }

  private void requireSight(Rights rights, PartitionRef partition) {
    if (!rights.isUnlimited()) {
      partitions.require(rights, null, partition);
    }
  }
}
