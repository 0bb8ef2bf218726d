package dev.gyre.cli.admin;

import static java.util.Objects.requireNonNull;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.ConfirmOption;
import dev.gyre.cli.shell.JsonOption;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.cli.shell.Table;
import dev.gyre.client.Admin;
import dev.gyre.client.TopicDescription.Partition;
import dev.gyre.client.net.Backoff;
import dev.gyre.client.net.Deadline;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code gyre recover}. */
@Command(
    name = "recover",
    description =
        "Bring offline partitions back, or rebuild ZooKeeper's state from the brokers' directories.",
    customSynopsis = {
      "gyre recover TOPIC [--partition=P]... [OPTIONS]",
      "   or: gyre recover --zookeeper=ADDRESS [--dry-run] [OPTIONS] DIR|REPORT...",
      "   or: gyre recover --export=REPORT DIR"
    })
public final class RecoverCommand implements Callable<Integer> {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Duration FOLLOWER_PATIENCE = Duration.ofSeconds(3);

  @Parameters(
      paramLabel = "TOPIC|DIR|REPORT",
      arity = "1..*",
      description =
          "A topic whose loss is accepted, or else stopped brokers' directories and reports.")
  List<String> subjects = new ArrayList<>();

  @ArgGroup(exclusive = false)
  @Nullable RebuildOptions rebuild;

  @Option(
      names = "--export",
      paramLabel = "REPORT",
      description = "Write what a rebuild needs of a directory to this small file.")
  @Nullable Path export;

  @Option(
      names = "--partition",
      paramLabel = "P",
      split = ",",
      description = "Default: every partition that has no leader.")
  Set<Integer> named = new TreeSet<>();

  @Mixin ConfirmOption confirm;
  @Mixin ServerOption server;
  @Mixin JsonOption json;

  private final Shell shell;
  private String topic = "";

  public RecoverCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public Integer call() throws IOException {
    if (rebuild != null && export != null) {
      throw CommandException.wrongCall(
          "Give --export on each broker's machine, and then --zookeeper on one.");
    }
    if (rebuild == null && subjects.size() > 1) {
      throw CommandException.wrongCall(
          "Name one topic, or with --export one directory. Several directories need --zookeeper.");
    }
    if (rebuild == null && json.isSet()) {
      throw CommandException.wrongCall("--json goes with --zookeeper.");
    }
    if (rebuild == null && export == null) {
      topic = subjects.get(0);
      return acceptLoss();
    }
    if (!named.isEmpty()) {
      throw CommandException.wrongCall(
          "--partition goes with a topic. A rebuild is of the whole cluster.");
    }
    var rebuilder = new Rebuilder(shell, confirm, json);
    List<Path> paths = CommandException.checked(() -> subjects.stream().map(Path::of).toList());
    if (export != null) {
      rebuilder.export(paths.get(0), export);
    } else {
      rebuilder.rebuild(requireNonNull(rebuild), paths);
    }
    return ExitCode.OK;
  }

  private int acceptLoss() throws IOException {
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
