package dev.gyre.bench;

import static java.util.Objects.requireNonNull;

import dev.gyre.bench.Order.Job;
import dev.gyre.bench.Order.Step;
import dev.gyre.cli.bench.Load;
import dev.gyre.cli.bench.Result;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Runs the rounds of a row in which a broker fails, and tells standard error of each. */
final class FaultTrack implements Track {
  /** Asking more often would be a load of its own. */
  private static final Duration RECHECK = Duration.ofMillis(200);

  /** Gyre lets a restarted broker warm up as a follower before it leads, so Kafka gets that too. */
  private static final Duration AS_FOLLOWER = Duration.ofSeconds(7);

  private final Row row;
  private final Load load;
  private final Map<Side, Contender> contenders;
  private final Machine machine;
  private final Workspace workspace;
  private final Map<Side, Victims> victims = new EnumMap<>(Side.class);

  FaultTrack(
      Row row, Load load, Map<Side, Contender> contenders, Machine machine, Workspace workspace) {
    this.row = row;
    this.load = load;
    this.contenders = contenders;
    this.machine = machine;
    this.workspace = workspace;
  }

  @Override
  public Sample run(Side side, Map<String, String> settings, Purpose purpose) throws IOException {
    Contender contender = requireNonNull(contenders.get(side));
    Job job = row.job(load, settings);
    contender.order(Step.PREPARE, job);
    machine.settle();
    int controller = awaitWhole(side, contender.cluster().broker(1));
    int victim =
        victims.computeIfAbsent(side, unused -> new Victims(row.replicas())).next(controller);

    contender.order(Step.BEGIN, job);
    Sample sample = Sample.of(strike(side, victim, job));
    contender.order(Step.VERIFY, job);
    contender.order(Step.FINISH, job);

    System.err.printf(
        "%s, %s, broker %d%s: %s%n",
        row.name(),
        side.title,
        victim,
        victim == controller ? " (the controller)" : "",
        row.metrics().get(0).text(sample));
    return sample;
  }

  /** Causes the fault, ends the timed part, and leaves the cluster whole again. */
  private Result strike(Side side, int id, Job job) throws IOException {
    Contender contender = requireNonNull(contenders.get(side));
    Cluster cluster = contender.cluster();
    Child victim = cluster.broker(id);
    if (row.work() == Row.Work.RESTART) {
      // The broker's return, and that of its leaderships, are part of a rolling restart.
      end(victim, "TERM");
      cluster.restart(id);
      LockSupport.parkNanos(AS_FOLLOWER.toNanos());
      awaitWhole(side, cluster.broker(id));
      return contender.order(Step.RUN, job).orElseThrow();
    }
    Result result;
    if (row.work() == Row.Work.KILL) {
      end(victim, "KILL");
      result = contender.order(Step.RUN, job).orElseThrow();
      cluster.restart(id);
    } else {
      signal(victim, "STOP");
      result = contender.order(Step.RUN, job).orElseThrow();
      signal(victim, "CONT");
    }
    awaitWhole(side, cluster.broker(id));
    return result;
  }

  private void end(Child victim, String signal) throws IOException {
    signal(victim, signal);
    victim.await("exiting", () -> !victim.process().isAlive());
  }

  private void signal(Child victim, String signal) throws IOException {
    // The shell's own kill is there even where the program is not installed.
    workspace.run("kill", "sh", "-c", "kill -s " + signal + " " + victim.process().pid());
  }

  /** Returns the controller. A failure shows the log of the given broker. */
  private int awaitWhole(Side side, Child broker) throws IOException {
    try (var inspector = Inspector.of(side, requireNonNull(contenders.get(side)).cluster())) {
      broker.await("the cluster being whole", RECHECK, inspector::isWhole);
      return inspector.controller();
    }
  }
}
