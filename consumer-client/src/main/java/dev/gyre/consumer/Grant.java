package dev.gyre.consumer;

import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.Claim;

/** A claim, with all that it takes to start reading its partition. */
record Grant(Claim claim, RouteKeeper keeper, Bookmark bookmark) {
  TopicPartition partition() {
    return new TopicPartition(keeper.route().topic().name(), claim.partition().partition());
  }
}
