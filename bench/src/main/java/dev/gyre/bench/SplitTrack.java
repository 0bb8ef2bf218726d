package dev.gyre.bench;

import dev.gyre.bench.Order.Job;
import dev.gyre.bench.Order.Step;
import dev.gyre.bench.Track.Purpose;
import dev.gyre.cli.bench.Load;
import dev.gyre.client.Admin;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Runs the rounds in which an elastic topic goes from one partition to many and back, under load.
 */
record SplitTrack(Row row, Load load, Contender gyre, Machine machine) implements Track {
  private static final int RANGES = 16;

  @Override
  public Sample run(Side side, Map<String, String> settings, Purpose purpose) throws IOException {
    Job job = row.job(load, settings);
    var splits = new ArrayList<Sample>();
    var merges = new ArrayList<Sample>();
    try (Admin admin = Admin.connect(gyre.cluster().addresses)) {
      admin.createTopic(row.name(), 1, row.replicas(), Map.of("elastic", "true"));
      gyre.order(Step.ADOPT, job);
      gyre.order(Step.PREPARE, job);
      machine.settle();
      gyre.order(Step.BEGIN, job);
      // Generation by generation, so that neighbours in the queue are neighbours on the ring.
      var leaves = new ArrayDeque<>(List.of(0));
      while (leaves.size() < RANGES) {
        leaves.addAll(admin.splitPartition(row.name(), leaves.remove()));
        splits.add(Sample.of(gyre.order(Step.LAP, job).orElseThrow()));
      }
      while (leaves.size() > 1) {
        leaves.add(admin.mergePartitions(row.name(), leaves.remove(), leaves.remove()));
        merges.add(Sample.of(gyre.order(Step.LAP, job).orElseThrow()));
      }
    }
    merges.add(Sample.of(gyre.order(Step.RUN, job).orElseThrow()));
    gyre.order(Step.VERIFY, job);
    gyre.order(Step.FINISH, job);

    Metric stall = row.metrics().get(0);
    Comparator<Sample> byStall = Comparator.comparingDouble(stall::of);
    List<Sample> worst =
        List.of(Collections.max(splits, byStall), Collections.max(merges, byStall));
    System.err.printf(
        "%s, %s, %s: splitting %s, merging %s%n",
        row.name(), side.title, purpose, stall.text(worst.get(0)), stall.text(worst.get(1)));
    return Collections.max(worst, byStall);
  }
}
