package dev.gyre.consumer;

import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.message.ListOffsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One unbroken run of a partition's batches. It outlives connections, but a seek, a pause or a
 * failure ends it. All but {@link #cancelled} belongs to the I/O thread.
 */
final class Feed {
  final RouteKeeper keeper;
  final TopicPartition partition;

  /** Set by the polling thread, which from then on drops what this feed has delivered. */
  volatile boolean cancelled;

  /** The offset after the last batch that was put in the inbox. */
  long nextOffset;

  /** Which of the connections to the partition's owner it uses. */
  int line;

  /** Whether it has shown itself to be heavy, and has been given its line for that. */
  boolean spread;

  /** The subscription that serves it now, if there is one. */
  @Nullable Source source;

  long stream;
  long subscribedNanos;

  /** Whether the subscription has delivered a batch. */
  boolean midStream;

  /** Whether it has delivered since the last look for quiet feeds. */
  boolean heard;

  /** The offset at which damage was last found, or -1. */
  long damagedOffset = -1;

  /** When it will be reported as out of reach; null while all is well. */
  @Nullable Deadline patience;

  Feed(RouteKeeper keeper, TopicPartition partition, long offset) {
    this.keeper = keeper;
    this.partition = partition;
    this.nextOffset = offset;
  }

  /** Asks the owner, once, where the partition starts, and whether it reaches the next offset. */
  CompletableFuture<ListOffsets.Offsets> askForRange() {
    int id = partition.partition();
    var request = new ListOffsets(List.of(keeper.route().ref(id)), ListOffsets.NO_TIME, nextOffset);
    return keeper
        .connectToOwner(id, line)
        .thenCompose(owner -> owner.request(request))
        .thenApply(
            reply -> {
              ListOffsets.Offsets range = reply.offsets().get(0);
              if (range.failure() != null) {
                throw range.failure().toException();
              }
              return range;
            });
  }
}
