package dev.gyre.broker.replication;

import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.FromLeader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A leader's answer to a follower whose log it cannot simply continue. */
final class Greeting {
  private static final int PIECE_BYTES = 1 << 20;

  private Greeting() {}

  /** What the follower has to do before it asks again; nothing if it can go on from its end. */
  static List<FromLeader> objections(ReplicaLog log, FromFollower.Follow request) {
    LogState state = log.state();
    int common = state.epochs().floor(request.lastEpoch());
    if (common != request.lastEpoch() || state.endOf(common) < request.endOffset()) {
      return List.of(new FromLeader.Diverged(request.stream(), common, state.endOf(common)));
    }
    if (request.endOffset() >= log.firstOffset()
        && state.cleaning().canFill(request.endOffset(), request.purgedEnd())) {
      return List.of();
    }
    byte[] origin = state.originAt(log.firstOffset());
    var pieces = new ArrayList<FromLeader>();
    for (int at = 0; at < origin.length; at += PIECE_BYTES) {
      int length = Math.min(PIECE_BYTES, origin.length - at);
      pieces.add(
          new FromLeader.Refill(
              request.stream(),
              ByteBuffer.wrap(origin).slice(at, length),
              at + length == origin.length));
    }
    return pieces;
  }
}
