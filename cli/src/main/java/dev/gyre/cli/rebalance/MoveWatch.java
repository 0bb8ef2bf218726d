package dev.gyre.cli.rebalance;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.Shell;
import dev.gyre.client.Admin;
import dev.gyre.client.RebalanceStatus;
import dev.gyre.protocol.GyreException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Follows stored moves and shows their progress. From its creation on, Ctrl-C ends only the wait.
 */
final class MoveWatch {
  private static final long POLL_NANOS = Duration.ofMillis(200).toNanos();

  /** A blockage as short as an election is not worth a line. */
  private static final long HICCUP_NANOS = Duration.ofSeconds(3).toNanos();

  private final Shell shell;
  private final Admin admin;
  private final Progress progress;
  private final CompletableFuture<Void> stop;
  private final Set<String> told = new HashSet<>();
  private long unblockedNanos = System.nanoTime();

  MoveWatch(Shell shell, Admin admin, Progress progress) {
    this.shell = shell;
    this.admin = admin;
    this.progress = progress;
    stop = shell.stopRequests().get();
  }

  /** Throws if the order that was just given has been cancelled. */
  static void checkNotCancelled(RebalanceStatus status) {
    if (status.cancelled()) {
      throw new CommandException(
          "Someone has cancelled the moves, so the unfinished ones are turned back. Run this command again to order them anew.");
    }
  }

  /** Returns the first status that is the end, or throws {@link CommandException}. */
  RebalanceStatus await(Supplier<RebalanceStatus> source, Predicate<RebalanceStatus> isEnd) {
    // That ends a call which is waiting for the cluster.
    stop.thenRun(admin::close);
    var stall = new Stall();

    try (var display = new ProgressDisplay(shell, System.nanoTime())) {
      while (!stop.isDone()) {
        long askedNanos = System.nanoTime();
        RebalanceStatus status = source.get();

        if (isEnd.test(status)) {
          return status;
        }
        long nowNanos = System.nanoTime();
        Optional<String> reason = stall.check(status, nowNanos);
        if (reason.isPresent()) {
          throw new CommandException(reason.get());
        }
        show(display, status, nowNanos);
        // A status of many moves is work for the brokers, so it is asked for half the time at most.
        stop.copy()
            .completeOnTimeout(null, Math.max(POLL_NANOS, nowNanos - askedNanos), NANOSECONDS)
            .join();
      }
    } catch (GyreException e) {
      if (!stop.isDone()) {
        throw new CommandException(
            "Cannot follow the moves. " + e.getMessage() + " The order stays stored.", e);
      }
    }
    throw new CommandException(
        "Stopped waiting. The moves go on. `gyre rebalance --status` shows them, and `gyre rebalance --cancel` turns them back.");
  }

  static void leave(Shell shell) {
    shell.note("The order is stored. `gyre rebalance --status` shows how far it is.");
  }

  private void show(ProgressDisplay display, RebalanceStatus status, long nowNanos) {
    List<Blockage> blockages = Blockage.allOf(status.moves(), status.adjustments());
    if (blockages.isEmpty()) {
      unblockedNanos = nowNanos;
    } else if (nowNanos - unblockedNanos >= HICCUP_NANOS) {
      for (Blockage blockage : blockages) {
        if (told.size() < Blockage.MAX_TOLD && told.add(blockage.problem())) {
          display.note(blockage.line());
        }
      }
    }
    if (status.planning()) {
      // Moves may be missing from the status, and would count as done.
      display.show("Waiting for the controller's plan.", nowNanos);
    } else if (MoveText.unfinished(status) == 0) {
      display.show(MoveText.dropping(status), nowNanos);
    } else {
      display.show(progress.update(status.moves(), status.adjustments(), nowNanos), nowNanos);
    }
  }
}
