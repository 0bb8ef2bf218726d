package dev.gyre.bench;

import dev.gyre.bench.Order.Job;
import dev.gyre.bench.Order.Step;
import dev.gyre.cli.bench.Load;
import dev.gyre.cli.bench.Result;
import dev.gyre.client.Admin;
import dev.gyre.protocol.message.RingChange;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Runs the rounds in which new brokers join Gyre and are drained again, under load. */
final class GrowTrack implements Track, AutoCloseable {
  private static final Duration RECHECK = Duration.ofMillis(200);
  private static final List<Integer> NEWCOMERS_BY_STAGE = List.of(1, 2);

  private final Row row;
  private final Load load;
  private final Contender gyre;
  private final Machine machine;
  private final Workspace workspace;
  private final Admin admin;

  /** A drained id stays off the ring, so every round has its own. */
  private int nextId;

  GrowTrack(Row row, Load load, Contender gyre, Machine machine, Workspace workspace) {
    this.row = row;
    this.load = load;
    this.gyre = gyre;
    this.machine = machine;
    this.workspace = workspace;
    admin = Admin.connect(gyre.cluster().addresses);
    nextId = row.setup().brokers + 1;
  }

  void begin(Load fill) throws IOException {
    machine.checkRoom(fill.records() * fill.recordBytes() * row.replicas());
    admin.createTopic(row.name(), row.partitions(), row.replicas(), Map.of());
    gyre.fill(row, fill);
  }

  @Override
  public Sample run(Side side, Map<String, String> settings, Purpose purpose) throws IOException {
    Job job = row.job(load, settings);
    gyre.order(Step.PREPARE, job);
    machine.settle();
    gyre.order(Step.BEGIN, job);

    List<Integer> ids = new ArrayList<>();
    List<Child> guests = new ArrayList<>();
    List<Sample> stages = new ArrayList<>();
    for (int count : NEWCOMERS_BY_STAGE) {
      List<Integer> newcomers = IntStream.range(nextId, nextId + count).boxed().toList();
      nextId += count;
      ids.addAll(newcomers);
      guests.addAll(gyre.cluster().startGuests(newcomers));
      stages.add(endStage(job, row.setup().brokers + ids.size()));
    }
    admin.rebalance(new RingChange(ids, List.of(), Map.of()));
    stages.add(endStage(job, row.setup().brokers));
    for (Child guest : guests) {
      guest.process().destroy();
      guest.finish();
    }
    Result rest = gyre.order(Step.RUN, job).orElseThrow();
    stages.add(Sample.of(rest));

    gyre.order(Step.VERIFY, job);
    gyre.order(Step.FINISH, job);
    for (Child guest : guests) {
      workspace.run("rm", "rm", "-r", guest.name());
    }
    Metric stall = row.metrics().get(0);
    System.err.printf(
        "%s, %s, %s: to four %s, to six %s, to three %s, stopping the drained %s%n",
        row.name(),
        side.title,
        purpose,
        stall.text(stages.get(0)),
        stall.text(stages.get(1)),
        stall.text(stages.get(2)),
        stall.text(stages.get(3)));
    return Collections.max(stages, Comparator.comparingDouble(stall::of));
  }

  @Override
  public void close() {
    admin.close();
  }

  private Sample endStage(Job job, int brokers) throws IOException {
    gyre.cluster()
        .broker(1)
        .await(
            "%d brokers having their shares".formatted(brokers),
            RECHECK,
            () -> isBalancedOver(brokers));
    return Sample.of(gyre.order(Step.LAP, job).orElseThrow());
  }

  private boolean isBalancedOver(int brokers) {
    var status = admin.rebalanceStatus();
    var members = status.ring().members();
    return status.isDone()
        && members.size() == brokers
        && members.stream()
            .allMatch(member -> Math.abs(member.replicas() - member.replicaShare()) < 1);
  }
}
