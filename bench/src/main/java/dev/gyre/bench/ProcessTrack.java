package dev.gyre.bench;

import static java.util.Objects.requireNonNull;

import dev.gyre.bench.Order.Job;
import dev.gyre.bench.Order.Step;
import dev.gyre.cli.bench.Load;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs one row's rounds on the real processes, and tells standard error of each. */
final class ProcessTrack implements Track {
  private final Row row;
  private final Load load;
  private final Map<Side, Contender> contenders;
  private final Machine machine;
  private final @Nullable Profiler profiler;

  /** The most that each system has written in a round. Time may end a round before its size. */
  private final Map<Side, Long> largestRound = new EnumMap<>(Side.class);

  ProcessTrack(
      Row row,
      Load load,
      Map<Side, Contender> contenders,
      Machine machine,
      @Nullable Profiler profiler) {
    this.row = row;
    this.load = load;
    this.contenders = contenders;
    this.machine = machine;
    this.profiler = profiler;
  }

  void begin() throws IOException {
    if (row.work().readsFill()) {
      for (Contender contender : contenders.values()) {
        machine.checkRoom(bytes(load));
        contender.order(Step.FILL, row.job(load, KafkaTuning.forFilling(row.partitions())));
      }
    }
  }

  @Override
  public Sample run(Side side, Map<String, String> settings, Purpose purpose) throws IOException {
    Contender contender = requireNonNull(contenders.get(side));
    int divisor = purpose == Purpose.SCREENING ? 2 : 1;
    Job job = row.job(part(divisor), settings);
    Profiler recorder = purpose == Purpose.PROFILE ? profiler : null;

    contender.order(Step.PREPARE, job);
    if (recorder != null) {
      recorder.start();
    }
    if (purpose != Purpose.WARM_UP) {
      machine.settle();
    }
    if (!row.work().readsFill()) {
      machine.checkRoom(bytes(load));
      machine.warmPageCache(2 * largestRound.getOrDefault(side, bytes(load)) / divisor);
    }
    Sample sample =
        Sample.take(side, contenders, () -> contender.order(Step.RUN, job).orElseThrow());
    if (recorder != null) {
      recorder.save(row.name());
    }
    if (purpose == Purpose.MEASUREMENT) {
      contender.order(Step.VERIFY, job);
    }
    contender.order(Step.FINISH, job);

    largestRound.merge(side, sample.result().bytes() * row.replicas() * divisor, Math::max);
    Report.tell(row, side, purpose, sample, settings);
    return sample;
  }

  private Load part(int divisor) {
    long records = Math.max(1, load.records() / divisor);
    return new Load(load.valueBytes(), records, load.timeNanos() / divisor, load.perSecond());
  }

  private long bytes(Load load) {
    return load.records() * load.recordBytes() * row.replicas();
  }
}
