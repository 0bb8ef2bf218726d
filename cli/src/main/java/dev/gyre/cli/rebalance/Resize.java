package dev.gyre.cli.rebalance;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.Shell;
import dev.gyre.client.Admin;
import dev.gyre.client.RebalanceStatus;
import dev.gyre.console.report.Words;
import java.util.List;
import java.util.Map;

/** Changes a topic's replica count, and follows the moves of that topic alone. */
public record Resize(Shell shell, Admin admin, String topic, int replicas) {
  /** The settings are changed in the same order. */
  public void run(Map<String, String> settings, boolean waits) {
    var watch = new MoveWatch(shell, admin, new Progress());
    admin.alterTopic(topic, replicas, settings);
    if (!waits) {
      MoveWatch.leave(shell);
      return;
    }
    watch.await(() -> ofTopic(admin.rebalanceStatus()), this::isEnd);
    shell.note(
        "Changed topic %s. Each partition has %s."
            .formatted(topic, Words.count(replicas, "replica")));
  }

  /**
   * A plan that is due may be another's, and a later order may have ended the moves, so it counts.
   */
  private boolean isEnd(RebalanceStatus status) {
    MoveWatch.checkNotCancelled(status);
    if (MoveText.unfinished(status) > 0) {
      return false;
    }
    long others =
        admin.describeTopic(topic).partitions().stream()
            .filter(partition -> partition.replicas().size() != replicas)
            .count();
    if (others > 0 && !status.planning()) {
      throw new CommandException(
          "No move of topic %s is left, and the count is not %s in %s. Someone has cancelled the moves or changed the count again, or brokers are lost. `gyre topic describe %1$s` shows the replicas."
              .formatted(topic, replicas, Words.count(others, "partition")));
    }
    return others == 0;
  }

  /** The status does not say whose copies are being dropped, so those are not waited for. */
  private RebalanceStatus ofTopic(RebalanceStatus all) {
    return new RebalanceStatus(
        all.moves().stream().filter(move -> move.topic().equals(topic)).toList(),
        all.adjustments().stream().filter(one -> one.topic().equals(topic)).toList(),
        all.planning(),
        all.paused(),
        all.cancelled(),
        all.throttle(),
        List.of(),
        all.ring(),
        all.notes());
  }
}
