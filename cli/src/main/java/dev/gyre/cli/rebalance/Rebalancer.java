package dev.gyre.cli.rebalance;

import static dev.gyre.broker.settings.Units.formatBytes;
import static dev.gyre.broker.settings.Units.formatDuration;

import dev.gyre.cli.rebalance.Progress.Reading;
import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.Shell;
import dev.gyre.client.Admin;
import dev.gyre.client.RebalancePlan;
import dev.gyre.client.RebalanceStatus;
import dev.gyre.console.report.Balance;
import dev.gyre.console.report.Words;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Orders one change of the ring, waits for its moves, and says how it has ended. */
final class Rebalancer {
  private final Shell shell;
  private final Admin admin;
  private final RingChange change;
  private final Progress progress = new Progress();

  Rebalancer(Shell shell, Admin admin, RingChange change) {
    this.shell = shell;
    this.admin = admin;
    this.change = change;
  }

  void run(RebalancePlan plan, String throttle, boolean waits) {
    long startNanos = System.nanoTime();
    // Small moves can be over before the first status.
    progress.update(plan.moves(), plan.adjustments(), startNanos);
    var watch = new MoveWatch(shell, admin, progress);
    admin.rebalance(change, throttle);
    if (!waits) {
      MoveWatch.leave(shell);
      tellDrained(plan.before());
      return;
    }
    RebalanceStatus end = watch.await(admin::rebalanceStatus, this::isEnd);
    long endNanos = System.nanoTime();
    Reading all = progress.update(List.of(), List.of(), endNanos);
    if (all.total() > 0) {
      shell.note(
          "Done: %s and %s in %s. %s"
              .formatted(
                  Words.count(all.total(), "move"),
                  formatBytes(all.totalBytes()),
                  formatDuration(Duration.ofNanos(endNanos - startNanos)),
                  Balance.of(end.ring())));
    }
    StatusText.concerns(end).forEach(shell::note);
    tellDrained(end.ring());
  }

  private boolean isEnd(RebalanceStatus status) {
    MoveWatch.checkNotCancelled(status);
    for (int broker : change.drain()) {
      Optional<String> obstacle = obstacleToDrain(broker, status);
      if (obstacle.isPresent()) {
        throw new CommandException(
            "Broker %s cannot be drained, so do not stop it. %s".formatted(broker, obstacle.get()));
      }
    }
    return status.isDone();
  }

  static Optional<String> obstacleToDrain(int broker, RebalanceStatus status) {
    Optional<MemberInfo> listed =
        status.ring().members().stream().filter(member -> member.id() == broker).findAny();
    if (listed.isPresent() && !listed.get().isDraining()) {
      return Optional.of("Someone has put it back on the ring.");
    }
    return listed
        .filter(member -> status.isDone())
        .map(
            member ->
                "It still holds %s, which no broker can take. %s"
                    .formatted(
                        Words.count(member.replicas(), "replica"),
                        status.notes().isEmpty()
                            ? "`gyre ring` and `gyre health` show which brokers are missing."
                            : String.join(" ", status.notes())));
  }

  private void tellDrained(RingInfo ring) {
    ring.drained().stream()
        .filter(change.drain()::contains)
        .forEach(
            broker -> shell.note("Broker " + broker + " is empty, off the ring and safe to stop."));
  }
}
