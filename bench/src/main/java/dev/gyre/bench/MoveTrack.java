package dev.gyre.bench;

import static java.util.Objects.requireNonNull;

import dev.gyre.bench.Order.Job;
import dev.gyre.bench.Order.Step;
import dev.gyre.cli.bench.Load;
import dev.gyre.cli.bench.Result;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs the rounds of a row in which one topic moves to and fro, and tells standard error of each.
 */
final class MoveTrack implements Track, AutoCloseable {
  private static final Duration FINELY = Duration.ofMillis(25);

  /** Under load, asking more often would show in the latency. */
  private static final Duration COARSELY = Duration.ofMillis(100);

  /** The quiet sends take this many times the lead-in, which is about as long as the move. */
  private static final int QUIET_LEAD_INS = 3;

  private static final List<Integer> THREE = List.of(1, 2, 3);
  private static final List<Integer> FOUR = List.of(1, 2, 3, 4);

  /** Neither is Kafka's controller. */
  private static final List<Integer> HERE = List.of(2);

  private static final List<Integer> THERE = List.of(3);

  private final Row row;
  private final Load load;
  private final Load fill;
  private final Map<Side, Contender> contenders;
  private final Machine machine;
  private final Map<Side, Runner> runners = new EnumMap<>(Side.class);

  MoveTrack(Row row, Load load, Load fill, Map<Side, Contender> contenders, Machine machine) {
    this.row = row;
    this.load = load;
    this.fill = fill;
    this.contenders = contenders;
    this.machine = machine;
    contenders.forEach((side, contender) -> runners.put(side, new Runner(side, contender)));
  }

  void begin() throws IOException {
    for (Runner runner : runners.values()) {
      machine.checkRoom(fillBytes() * row.replicas());
      runner.mover.create(runner.layout);
      runner.contender.fill(row, fill);
      runner.awaitInPlace();
    }
  }

  @Override
  public Sample run(Side side, Map<String, String> settings, Purpose purpose) throws IOException {
    Runner runner = requireNonNull(runners.get(side));
    Sample sample =
        row.work() == Row.Work.MOVE
            ? runner.move(settings, purpose)
            : runner.join(settings, purpose);
    Report.tell(row, side, purpose, sample, settings);
    return sample;
  }

  @Override
  public void close() {
    runners.values().forEach(runner -> runner.mover.close());
  }

  /** Of one replica of each partition. */
  private long fillBytes() {
    return fill.records() * fill.recordBytes();
  }

  /** One system, and where its partitions are. */
  private final class Runner {
    final Side side;
    final Contender contender;
    final Mover mover;
    Layout layout = Layout.of(row, row.work() == Row.Work.MOVE ? HERE : THREE);

    Runner(Side side, Contender contender) {
      this.side = side;
      this.contender = contender;
      mover = Mover.of(side, contender.cluster());
    }

    Sample move(Map<String, String> settings, Purpose purpose) throws IOException {
      aimAt(layout.brokers().equals(HERE) ? THERE : HERE, /* throttled= */ false, settings);
      prepareMachine(purpose);

      Sample sample = Sample.take(side, contenders, this::timeMove);
      awaitInPlace();
      if (purpose == Purpose.MEASUREMENT) {
        contender.order(Step.VERIFY_FILL, row.job(fill, KafkaTuning.forConsuming().get(0)));
      }
      return sample;
    }

    Sample join(Map<String, String> settings, Purpose purpose) throws IOException {
      Job job = row.job(load, settings);
      contender.order(Step.PREPARE, job);
      aimAt(FOUR, /* throttled= */ true, settings);
      prepareMachine(purpose);

      contender.order(Step.BEGIN, job);
      contender.order(Step.LAP, job);
      LockSupport.parkNanos(QUIET_LEAD_INS * load.timeNanos());
      Result quiet = contender.order(Step.LAP, job).orElseThrow();
      mover.order(layout);
      await("the moves being done", COARSELY, mover::isDone);
      Result moving = contender.order(Step.LAP, job).orElseThrow();
      contender.order(Step.RUN, job);

      awaitInPlace();
      contender.order(Step.VERIFY, job);
      contender.order(Step.FINISH, job);
      aimAt(THREE, /* throttled= */ false, settings);
      mover.order(layout);
      awaitInPlace();
      return Sample.of(moving, quiet);
    }

    /** Also fails a run in which the systems would make different moves. */
    void awaitInPlace() throws IOException {
      await("the moves being done", COARSELY, mover::isDone);
      await(
          "the replicas being " + layout.byIndex(),
          COARSELY,
          () -> mover.replicas(layout.topic()).equals(layout.byIndex()));
      try (var inspector = Inspector.of(side, contender.cluster())) {
        await("the cluster being whole", COARSELY, inspector::isWhole);
      }
    }

    private Result timeMove() throws IOException {
      long start = System.nanoTime();
      mover.order(layout);
      await("the moves being finished", FINELY, mover::hasMoved);
      return new Result(fill.records(), fillBytes(), System.nanoTime() - start, null);
    }

    private void aimAt(List<Integer> brokers, boolean throttled, Map<String, String> settings) {
      Layout from = layout;
      layout = from.on(brokers);
      mover.prepare(from, layout, throttled, settings);
    }

    private void prepareMachine(Purpose purpose) throws IOException {
      if (purpose != Purpose.WARM_UP) {
        machine.settle();
      }
      machine.checkRoom(fillBytes());
      machine.warmPageCache(2 * fillBytes());
    }

    private void await(String what, Duration recheck, Child.Condition condition)
        throws IOException {
      contender.cluster().broker(layout.brokers().get(0)).await(what, recheck, condition);
    }
  }
}
