package dev.gyre.cli.rebalance;

import static dev.gyre.broker.settings.Units.formatDuration;

import dev.gyre.client.RebalanceStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Decides when waiting for moves has become pointless. It does no I/O. */
final class Stall {
  /** Longer than a broker takes to be restarted, or a leader to be replaced. */
  private static final Duration BLOCKED_PATIENCE = Duration.ofSeconds(30);

  private static final Duration IDLE_PATIENCE = Duration.ofMinutes(2);

  private enum Phase {
    MOVING,
    BLOCKED,
    PLANNING,
    DROPPING
  }

  private Phase phase = Phase.MOVING;
  private long sinceNanos;

  /** Takes a status that is not done, and gives the reason to give up, if there is one. */
  Optional<String> check(RebalanceStatus status, long nowNanos) {
    List<Blockage> blockages = Blockage.allOf(status.moves(), status.adjustments());
    Phase latest = phaseOf(status, blockages.stream().mapToInt(Blockage::count).sum());
    if (latest != phase) {
      phase = latest;
      sinceNanos = nowNanos;
    }
    Duration patience = phase == Phase.BLOCKED ? BLOCKED_PATIENCE : IDLE_PATIENCE;
    if (nowNanos - sinceNanos < patience.toNanos()) {
      return Optional.empty();
    }
    String time = formatDuration(patience);
    return switch (phase) {
      case MOVING -> Optional.empty();
      case BLOCKED ->
          Optional.of(
              "Every remaining move has been blocked for %s. %s The moves stay stored, and go on once they can."
                  .formatted(time, blockages.get(0).line()));
      case PLANNING ->
          Optional.of(
              "A plan has been due for %s. The ring is waiting out its settle-time, or there is no controller, which `gyre health` shows. The order stays stored."
                  .formatted(time));
      case DROPPING ->
          Optional.of(
              "The moves are done, but replaced copies have been kept on %s for %s. A copy is dropped once its partition has min-in-sync replicas running. `gyre health` shows those that lack them."
                  .formatted(MoveText.brokers(status.dropping()), time));
    };
  }

  private static Phase phaseOf(RebalanceStatus status, int blocked) {
    int open = MoveText.unfinished(status);
    if (open > 0) {
      return blocked == open ? Phase.BLOCKED : Phase.MOVING;
    }
    return status.planning() ? Phase.PLANNING : Phase.DROPPING;
  }
}
