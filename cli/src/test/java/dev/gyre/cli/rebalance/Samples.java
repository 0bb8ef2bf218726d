package dev.gyre.cli.rebalance;

import dev.gyre.client.Move;
import dev.gyre.client.RebalanceStatus;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import java.util.List;

final class Samples {
  static final long MB = 1 << 20;
  static final long SECOND = 1_000_000_000;

  private Samples() {}

  static Move move(int partition, long bytes, long copied) {
    return new Move("t", partition, 1, 2, bytes, copied, "");
  }

  static Move blocked(int partition, String problem) {
    return new Move("t", partition, 1, 2, MB, 0, problem);
  }

  /** It leads all that it holds. One without a share is draining. */
  static MemberInfo member(int id, int replicas, double share) {
    return new MemberInfo(
        id, "", 1, share == 0 ? 0 : 256, true, false, replicas, replicas, share, share);
  }

  static RingInfo ring(MemberInfo... members) {
    return new RingInfo(1, 256, List.of(members), List.of(), 0, 0);
  }

  static RebalanceStatus status(RingInfo ring, List<Integer> dropping, Move... moves) {
    return new RebalanceStatus(
        List.of(moves), List.of(), false, false, false, MB, dropping, ring, List.of());
  }

  static RebalanceStatus status(Move... moves) {
    return status(ring(), List.of(), moves);
  }
}
