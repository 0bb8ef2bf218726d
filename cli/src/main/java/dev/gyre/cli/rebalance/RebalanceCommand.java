package dev.gyre.cli.rebalance;

import dev.gyre.broker.settings.ClusterSettings;
import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.JsonOption;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.client.Adjustment;
import dev.gyre.client.Admin;
import dev.gyre.client.Move;
import dev.gyre.client.RebalancePlan;
import dev.gyre.client.RebalanceStatus;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.protocol.message.RingChange.Basis;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.ring.Member;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code gyre rebalance}. */
@Command(
    name = "rebalance",
    sortOptions = false,
    description =
        "Give every broker its share of the partitions or the traffic, or drain a broker.")
public final class RebalanceCommand implements Runnable {
  private static final Pattern WEIGHT = Pattern.compile("(\\d{1,9})=(\\d*\\.?\\d+)");

  /** The options that choose another job than a rebalance, each with those that it takes. */
  private static final Map<String, List<String>> JOBS =
      Map.of(
          "--dry-run",
              List.of("--drain", "--undrain", "--weight", "--by-load", "--by-count", "--throttle"),
          "--status", List.of(),
          "--cancel", List.of("--no-wait"),
          "--resume", List.of());

  @Option(names = "--dry-run", description = "Show the plan, and change nothing.")
  boolean dryRun;

  @Option(
      names = "--drain",
      paramLabel = "BROKER",
      split = ",",
      description = "Empty a broker, and take it off the ring.")
  List<Integer> drain = new ArrayList<>();

  @Option(
      names = "--undrain",
      paramLabel = "BROKER",
      split = ",",
      description = "Put a drained broker back on the ring.")
  List<Integer> undrain = new ArrayList<>();

  @Option(
      names = "--weight",
      paramLabel = "BROKER=W",
      description = "Set a broker's share, relative to the others. The usual weight is 1.")
  List<String> weights = new ArrayList<>();

  @Option(
      names = "--by-load",
      description = "Even out the traffic that brokers lead, and pin the busy partitions.")
  boolean byLoad;

  @Option(names = "--by-count", description = "Drop the pins of --by-load, and go by counts alone.")
  boolean byCount;

  @Option(
      names = "--throttle",
      paramLabel = "SIZE",
      description =
          "What each broker copies in a second, such as 50MB or unlimited, until no move is left. Default: the cluster's throttle.")
  @Nullable String throttle;

  @Option(names = "--no-wait", description = "Return once the order is stored.")
  boolean noWait;

  @Option(names = "--status", description = "Show the unfinished moves.")
  boolean status;

  @Option(
      names = "--cancel",
      description = "Turn the unfinished moves back, and pause automatic moves.")
  boolean cancel;

  @Option(names = "--resume", description = "Allow automatic moves again.")
  boolean resume;

  @Mixin ServerOption server;
  @Mixin JsonOption json;
  @Spec CommandSpec spec;

  private final Shell shell;

  /** A status, with no number for a throttle that is unlimited. */
  record Report(
      List<Move> moves,
      List<Adjustment> adjustments,
      boolean done,
      boolean planning,
      boolean paused,
      @Nullable Long throttle,
      List<Integer> dropping,
      RingInfo ring,
      List<String> notes) {
    Report(RebalanceStatus of) {
      this(
          of.moves(),
          of.adjustments(),
          of.isDone(),
          of.planning(),
          of.paused(),
          of.throttle() == RebalanceStatus.UNLIMITED ? null : of.throttle(),
          of.dropping(),
          of.ring(),
          of.notes());
    }
  }

  public RebalanceCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public void run() {
    checkCombination();
    RingChange change = change();
    Long speed =
        throttle == null
            ? null
            : ClusterSettings.of(Map.of(ClusterSettings.THROTTLE_KEY, throttle)).throttle();
    try (Admin admin = server.admin()) {
      if (status) {
        RebalanceStatus now = admin.rebalanceStatus();
        json.print(shell, new Report(now), () -> StatusText.of(now));
      } else if (cancel) {
        cancel(admin);
      } else if (resume) {
        resume(admin);
      } else {
        rebalance(admin, change, speed);
      }
    }
  }

  private void rebalance(Admin admin, RingChange change, @Nullable Long speed) {
    RebalancePlan plan = admin.planRebalance(change);
    long bytesPerSecond = speed != null ? speed : admin.rebalanceStatus().throttle();
    int rows = dryRun ? Integer.MAX_VALUE : MoveText.SOME_ROWS;
    try {
      json.print(shell, plan, () -> PlanText.of(plan, bytesPerSecond, rows));
    } catch (Shell.ReaderLeft readByHead) {
      // Ending here with exit code 0 would pass for a finished drain.
    }
    PlanText.warnings(plan).forEach(warning -> shell.note("Warning: " + warning));
    if (byLoad && plan.load().brokers().isEmpty()) {
      shell.note("There is no traffic to go by, so the pins stay as they are.");
    }
    if (dryRun) {
      shell.note("This was a dry run. Nothing was changed.");
    } else {
      new Rebalancer(shell, admin, change)
          .run(plan, Objects.requireNonNullElse(throttle, ""), !noWait);
    }
  }

  private void cancel(Admin admin) {
    admin.cancelRebalance();
    // Once the cancel is planned, a copy can only be of a later order.
    RebalanceStatus end =
        noWait
            ? admin.rebalanceStatus()
            : new MoveWatch(shell, admin, new Progress())
                .await(
                    admin::rebalanceStatus,
                    now -> now.isDone() || (!now.planning() && !now.moves().isEmpty()));
    json.print(shell, new Report(end), List::of);
    if (end.isDone()) {
      shell.note("Cancelled. No moves are under way.");
    } else {
      shell.note(
          noWait
              ? "Cancelled. The unfinished moves are being turned back."
              : "Cancelled, but new moves have been ordered since.");
    }
    StatusText.unfinishedDrains(end).forEach(shell::note);
    StatusText.concerns(end).forEach(shell::note);
  }

  private void resume(Admin admin) {
    admin.resumeRebalance();
    json.print(shell, new Report(admin.rebalanceStatus()), List::of);
    shell.note(
        ClusterSettings.stored(admin.settings()).autoRebalance()
            ? "Automatic moves are allowed again. `gyre rebalance --status` shows them."
            : "Healing and drains go on by themselves again. Since auto-rebalance is false, other moves wait for `gyre rebalance`.");
  }

  private void checkCombination() {
    List<OptionSpec> shared =
        spec.mixins().values().stream().flatMap(mixin -> mixin.options().stream()).toList();
    List<String> given =
        spec.commandLine().getParseResult().matchedOptions().stream()
            .filter(option -> !option.inherited() && !shared.contains(option))
            .map(OptionSpec::longestName)
            .toList();
    for (String job : given) {
      List<String> taken = JOBS.getOrDefault(job, given);
      for (String other : given) {
        if (!other.equals(job) && !taken.contains(other)) {
          throw CommandException.wrongCall(job + " cannot be used with " + other + ".");
        }
      }
    }
  }

  private RingChange change() {
    var shares = new HashMap<Integer, Double>();
    for (String text : weights) {
      Matcher parts = WEIGHT.matcher(text);
      if (!parts.matches()) {
        throw CommandException.wrongCall(
            "--weight cannot be \"%s\". Write a broker's id and its weight, like 4=1.5."
                .formatted(text));
      }
      Member member =
          CommandException.checked(
              () ->
                  new Member(
                      Integer.parseInt(parts.group(1)), "", Double.parseDouble(parts.group(2))));
      if (shares.put(member.id(), member.weight()) != null) {
        throw CommandException.wrongCall("--weight names broker " + member.id() + " twice.");
      }
    }
    drain.forEach(broker -> CommandException.requireAtLeast(0, broker, "--drain"));
    undrain.forEach(broker -> CommandException.requireAtLeast(0, broker, "--undrain"));
    return new RingChange(drain, undrain, shares, basis());
  }

  private Basis basis() {
    if (byLoad && byCount) {
      throw CommandException.wrongCall("--by-load cannot be used with --by-count.");
    }
    if (byLoad) {
      return Basis.LOAD;
    }
    return byCount ? Basis.COUNT : Basis.AS_BEFORE;
  }
}
