package dev.gyre.broker.access;

import dev.gyre.broker.replica.AppendService;
import dev.gyre.protocol.message.PartitionOffset;
import dev.gyre.protocol.message.Produce.Outcome;
import dev.gyre.protocol.message.Right;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Adds records to partitions, and deletes them. */
public final class GuardedWrites {
  private final Visit visit;
  private final Partitions partitions;
  private final Unguarded unguarded;

  GuardedWrites(Visit visit, Partitions partitions, Unguarded unguarded) {
    this.visit = visit;
    this.partitions = partitions;
    this.unguarded = unguarded;
  }

  /** As {@link AppendService#append}. It takes the write right. Refused bytes count too. */
  public CompletableFuture<List<Outcome>> append(List<AppendService.Write> writes) {
    return visit.attempt(
        rights -> {
          if (!rights.isUnlimited()) {
            visit.intake().pay(writes.stream().mapToLong(write -> write.batch().remaining()).sum());
          }
          return partitions.screen(
              rights,
              Right.WRITE,
              writes,
              AppendService.Write::partition,
              Outcome::refused,
              unguarded.appends()::append);
        });
  }

  /** As {@link TrimService#deleteBefore}. It takes the admin right. */
  public CompletableFuture<List<Outcome>> deleteBefore(List<PartitionOffset> starts) {
    return visit.attempt(
        rights ->
            partitions.screen(
                rights,
                Right.ADMIN,
                starts,
                PartitionOffset::partition,
                Outcome::refused,
                unguarded.trims()::deleteBefore));
  }
}
