package dev.gyre.consumer;

import dev.gyre.client.net.RouteKeeper;
import org.jspecify.annotations.Nullable;

/** Where a consumer stands in one of its partitions. Owned by the polling thread. */
final class Place {
  final RouteKeeper keeper;

  /** Never inside a finished range. */
  long position;

  Finished finished = Finished.NONE;

  /**
   * Whether the position stands for "the earliest record" and nothing has been read from it. It
   * then follows the partition's start, and misses nothing by that.
   */
  boolean floating;

  boolean paused;

  /** Delivers from the position on. There is none while the partition is paused. */
  @Nullable Feed feed;

  Place(RouteKeeper keeper) {
    this.keeper = keeper;
  }

  void advance(long offset) {
    position = finished.ranges().isEmpty() ? offset : finished.skip(offset);
    floating = false;
  }
}
