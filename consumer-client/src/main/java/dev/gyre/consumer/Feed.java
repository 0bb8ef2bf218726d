package dev.gyre.consumer;

import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.Route;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Delivery;
import dev.gyre.protocol.message.ListOffsets;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Queue;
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

  /**
   * What to tell the polling thread of a stream that the owner has ended, unless it is a failure.
   */
  CompletableFuture<Arrival> explainEnd(GyreException cause) {
    return switch (cause.code()) {
      case OFFSET_OUT_OF_RANGE -> askForRange().thenApply(range -> overtaken(range, cause));
      case SEALED ->
          isAtSeal(keeper.route())
              ? CompletableFuture.completedFuture(new Arrival.Sealed(this))
              : keeper.lookUp().thenApply(this::sealed);
      default -> CompletableFuture.failedFuture(cause);
    };
  }

  private Arrival overtaken(ListOffsets.Offsets range, GyreException cause) {
    if (nextOffset < range.start()) {
      return new Arrival.Overtaken(this, range.start());
    }
    // A new leader may keep what the old one had removed.
    throw nextOffset > range.end()
        ? cause
        : new GyreException(ErrorCode.UNAVAILABLE, String.valueOf(cause.getMessage()));
  }

  private Arrival sealed(Route route) {
    if (!isAtSeal(route)) {
      throw new GyreException(
          ErrorCode.UNAVAILABLE, "It is sealed there, and not every broker knows that yet.");
    }
    return new Arrival.Sealed(this);
  }

  private boolean isAtSeal(Route route) {
    return route.lineage().isFinished(partition.partition(), nextOffset);
  }

  /** Asks the owner, once, where the partition starts, and whether it reaches the next offset. */
  private CompletableFuture<ListOffsets.Offsets> askForRange() {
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

  /**
   * Verifies a delivery's batches, and adds them up to the first that is damaged, where it throws.
   */
  void accept(ByteBuffer delivery, Queue<RecordBatch> sound) {
    int at = 0;
    while (at < delivery.limit()) {
      RecordBatch batch = RecordBatch.at(delivery, at);
      batch.verifyChecksum();
      checkPlace(batch);
      sound.add(batch);
      nextOffset = batch.endOffset();
      at = Delivery.nextBatch(at, batch.sizeInBytes());
    }
  }

  /**
   * A batch's offset lies outside its checksum. Only a stream's first may begin early, or an empty
   * one, into which compaction has merged those that came before.
   */
  private void checkPlace(RecordBatch batch) {
    if (batch.baseOffset() > nextOffset
        || (midStream && batch.baseOffset() < nextOffset && batch.recordCount() > 0)) {
      throw new GyreException(
          ErrorCode.CORRUPT_BATCH, "The batch there claims the offset " + batch.baseOffset() + ".");
    }
    midStream = true;
  }
}
