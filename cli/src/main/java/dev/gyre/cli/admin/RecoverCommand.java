package dev.gyre.cli.admin;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.ConfirmOption;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.cli.shell.Table;
import dev.gyre.client.Admin;
import dev.gyre.client.TopicDescription.Partition;
import dev.gyre.client.net.Backoff;
import dev.gyre.client.net.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code gyre recover}. */
@Command(
    name = "recover",
    description = "Bring offline partitions back from the copies that are left, accepting loss.")
public final class RecoverCommand implements Callable<Integer> {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Duration FOLLOWER_PATIENCE = Duration.ofSeconds(3);

  @Parameters(paramLabel = "TOPIC", description = "The topic.")
  String topic = "";

  @Option(
      names = "--partition",
      paramLabel = "P",
      split = ",",
      description = "Default: every partition that has no leader.")
  Set<Integer> named = new TreeSet<>();

  @Mixin ConfirmOption confirm;
  @Mixin ServerOption server;

  private final Shell shell;

  public RecoverCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public Integer call() throws IOException {
    named.forEach(id -> CommandException.requireAtLeast(0, id, "--partition"));
    try (Admin admin = server.admin()) {
      List<Partition> offline = choose(admin.describeTopic(topic).partitions());
      if (offline.isEmpty()) {
        shell.note("Every partition of " + topic + " has a leader. There is nothing to recover.");
        return ExitCode.OK;
      }
      offline.forEach(partition -> shell.note(problemOf(partition)));
      shell.note(
          "First start every broker that still has a copy. One that returns later is cut back to match.");
      shell.note(
          "Recovery goes on from the best copy that is left. Acknowledged records may be lost,"
              + " and their offsets reused for new records.");
      confirm.checkPossible(shell, "Recovering " + topic);
      if (!confirm.confirms(shell, "Accept the loss?")) {
        throw new CommandException("Nothing was changed.");
      }
      // By name, so that the order covers no partition that the user has not been shown.
      List<Integer> ids = offline.stream().map(Partition::id).toList();
      admin.recover(topic, ids);
      report(awaitLeaders(admin, ids));
      return ExitCode.OK;
    }
  }

  private List<Partition> choose(List<Partition> all) {
    for (int id : named) {
      if (id >= all.size()) {
        throw new CommandException(
            "Topic %s has no partition %s. Its partitions are 0 to %s."
                .formatted(topic, id, all.size() - 1));
      }
      if (all.get(id).leader() >= 0) {
        throw new CommandException(
            "%s/%s is led by broker %s, and needs no recovery. Nothing was changed."
                .formatted(topic, id, all.get(id).leader()));
      }
    }
    return all.stream()
        .filter(partition -> partition.leader() < 0)
        .filter(partition -> named.isEmpty() || named.contains(partition.id()))
        .toList();
  }

  private List<Partition> awaitLeaders(Admin admin, List<Integer> ids) {
    Deadline deadline = Deadline.after(PATIENCE);
    Deadline forFollowers = Deadline.after(FOLLOWER_PATIENCE);
    var backoff = new Backoff();
    List<Partition> chosen;
    do {
      chosen = ids.stream().map(admin.describeTopic(topic).partitions()::get).toList();
    } while (chosen.stream().anyMatch(partition -> partition.problem() != null)
        && backoff.pause(
            chosen.stream().allMatch(RecoverCommand::isReadable) ? forFollowers : deadline));
    return chosen;
  }

  private void report(List<Partition> partitions) {
    var table = new Table("PARTITION", "LEADER", "END");
    for (Partition partition : partitions) {
      table.row(
          partition.id(),
          TopicCommand.known(partition.leader()),
          TopicCommand.known(partition.endOffset()));
    }
    shell.print(table.lines());
    List<Partition> left =
        partitions.stream().filter(partition -> partition.problem() != null).toList();
    left.forEach(partition -> shell.note(problemOf(partition)));
    if (!left.stream().allMatch(RecoverCommand::isReadable)) {
      throw new CommandException(
          "The order is stored, but after %s not every partition serves. `gyre health` shows when they do."
              .formatted(Deadline.format(PATIENCE)));
    }
  }

  /** It may still take no writes, for want of replicas that recovery cannot bring back. */
  private static boolean isReadable(Partition partition) {
    return partition.endOffset() >= 0;
  }

  private String problemOf(Partition partition) {
    return topic + "/" + partition.id() + ": " + partition.problem();
  }
}
