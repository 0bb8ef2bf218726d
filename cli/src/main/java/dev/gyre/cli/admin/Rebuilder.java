package dev.gyre.cli.admin;

import dev.gyre.broker.recovery.Rebuild;
import dev.gyre.broker.recovery.Report;
import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.ConfirmOption;
import dev.gyre.cli.shell.JsonOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.cli.shell.Table;
import dev.gyre.client.net.Backoff;
import dev.gyre.client.net.Deadline;
import dev.gyre.zookeeper.RegistrationNode;
import dev.gyre.zookeeper.Rewrite;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** {@code gyre recover --zookeeper} and {@code --export}. */
record Rebuilder(Shell shell, ConfirmOption confirm, JsonOption json) {
  /** The registrations in a backup last for one session timeout after its server has started. */
  private static final Duration EXPIRY_PATIENCE = Duration.ofSeconds(10);

  void export(Path directory, Path file) throws IOException {
    Report report = read(directory);
    report.write(file);
    shell.note(
        "Wrote the report of broker %d to %s. It has users' password verifiers, so keep it private. Do not start the broker before the rebuild."
            .formatted(report.broker(), file));
  }

  void rebuild(RebuildOptions options, List<Path> sources) throws IOException {
    List<Report> reports = sources.stream().map(Rebuilder::read).toList();
    try (Session session = options.connect(shell.environment())) {
      Rewrite rewrite = Rewrite.begin(session);
      var plan = new Rebuild(rewrite.found(), reports, options.adopted);
      if (plan.isNeeded() && !options.dryRun && !registered(rewrite).isEmpty()) {
        rewrite = awaitExpiry(session, rewrite);
        plan = new Rebuild(rewrite.found(), reports, options.adopted);
      }
      var text = new RebuildText(plan);
      if (plan.isNeeded() || json.isSet()) {
        json.print(shell, text.result(), text::lines);
      }
      plan.warnings().forEach(shell::note);
      if (!plan.isNeeded()) {
        shell.note("ZooKeeper has all that these directories know. There is nothing to recover.");
        return;
      }
      shell.note(text.summary());
      if (options.dryRun) {
        shell.note("This was a dry run. Nothing was changed.");
        return;
      }
      requireAll(plan, options.without);
      confirm.checkPossible(shell, "Rebuilding the cluster's state");
      if (!confirm.confirms(shell, "Store this in ZooKeeper?")) {
        throw new CommandException("Nothing was changed.");
      }
      store(plan, rewrite);
      shell.note("The state is rebuilt. Start the brokers, and then run `gyre health --wait 5m`.");
    } catch (StoreException e) {
      throw new CommandException(String.valueOf(e.getMessage()), e);
    }
  }

  private static void store(Rebuild plan, Rewrite rewrite) {
    try {
      plan.store(rewrite, () -> {});
    } catch (StoreException e) {
      throw new CommandException(
          e.getMessage()
              + " The rebuild may be half done. No broker starts on that, and the same command finishes it.",
          e);
    }
  }

  private static void requireAll(Rebuild plan, Set<Integer> without) {
    List<Integer> unnamed = plan.missing().stream().filter(id -> !without.contains(id)).toList();
    if (!unnamed.isEmpty()) {
      throw new CommandException(
          "There is no directory or report of broker %1$s. Name it too, or if it is lost add --without %1$s. Nothing was changed."
              .formatted(Table.cell(unnamed)));
    }
  }

  private Rewrite awaitExpiry(Session session, Rewrite first) {
    shell.note(
        "Waiting for the registration of broker %s to expire."
            .formatted(Table.cell(registered(first))));
    Deadline deadline = Deadline.after(EXPIRY_PATIENCE);
    var backoff = new Backoff();
    Rewrite latest = first;
    while (!registered(latest).isEmpty()) {
      if (!backoff.pause(deadline)) {
        throw new CommandException(
            "Broker %s is registered in this ZooKeeper. Stop every broker, and wait for its session-timeout. Nothing was changed."
                .formatted(Table.cell(registered(latest))));
      }
      latest = Rewrite.begin(session);
    }
    return latest;
  }

  private static List<Integer> registered(Rewrite rewrite) {
    return rewrite
        .found()
        .all(RegistrationNode.class)
        .map(node -> node.member().id())
        .distinct()
        .sorted()
        .toList();
  }

  private static Report read(Path source) {
    try {
      return Report.read(source);
    } catch (IOException e) {
      throw new CommandException(
          "Cannot use %s. %s."
              .formatted(source, StringUtils.stripEnd(CommandException.describe(e), ".")),
          e);
    }
  }
}
