package dev.gyre.consumer;

import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.RouteKeeper;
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
}
