package dev.gyre.cli.admin;

import dev.gyre.cli.rebalance.StatusText;
import dev.gyre.cli.shell.JsonOption;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.cli.shell.Table;
import dev.gyre.client.Admin;
import dev.gyre.client.Health;
import dev.gyre.client.net.Deadline;
import dev.gyre.console.health.HealthReport;
import dev.gyre.console.health.HealthReport.Problem;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code gyre health}. */
@Command(
    name = "health",
    description = "Exit 0 when every partition has a leader and all its replicas in sync.")
public final class HealthCommand implements Callable<Integer> {
  private static final long PAUSE_MILLIS = 200;
  private static final Duration ATTEMPT_TIMEOUT = Duration.ofSeconds(5);

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      description = "Keep asking for this long, such as 30s, also while no broker answers.")
  Duration patience = Duration.ZERO;

  @Mixin ServerOption server;
  @Mixin JsonOption json;

  private final Shell shell;

  public HealthCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public Integer call() throws InterruptedException {
    Health health = await(Deadline.after(patience));
    var report =
        HealthReport.of(
            health,
            health.controller() < 0
                ? List.of()
                : server.movesIfKnown().map(StatusText::concerns).orElse(List.of()));
    json.print(shell, report, () -> text(report));
    return health.isHealthy() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private Health await(Deadline deadline) throws InterruptedException {
    while (true) {
      try (Admin admin = server.admin(ATTEMPT_TIMEOUT)) {
        Health health = admin.health();
        if (health.isHealthy() || deadline.remainingNanos() <= 0) {
          return health;
        }
      } catch (GyreException e) {
        boolean mayPass = e.code().isPassing() || e.code() == ErrorCode.TIMED_OUT;
        if (!mayPass || deadline.remainingNanos() <= 0) {
          throw e;
        }
      }
      Thread.sleep(PAUSE_MILLIS);
    }
  }

  private static List<String> text(HealthReport report) {
    long ofGroups = report.problems().stream().filter(p -> p.topic().equals(Groups.TOPIC)).count();
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s: %s of %s partitions are well. Topics: %s. Live brokers: %s. Controller: %s."
            .formatted(
                report.healthy() ? "healthy" : "unhealthy",
                report.partitions() - report.problems().size() + ofGroups,
                report.partitions(),
                report.topics(),
                Table.cell(report.brokers()),
                report.controller() < 0 ? "none" : report.controller()));
    if (report.controller() < 0) {
      lines.add(
          "ZooKeeper may be out of reach. Until there is a controller no leader can be replaced, so stop no broker.");
    }
    if (ofGroups > 0) {
      lines.add(
          "%s of the %s partitions that hold consumer groups are not well."
              .formatted(ofGroups, Groups.PARTITIONS));
    }
    for (Problem problem : report.problems()) {
      lines.add(problem.topic() + "/" + problem.partition() + ": " + problem.problem());
    }
    report.warnings().forEach(warning -> lines.add("warning: " + warning));
    lines.addAll(report.notes());
    return lines;
  }
}
