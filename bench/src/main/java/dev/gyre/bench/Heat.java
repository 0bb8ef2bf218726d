package dev.gyre.bench;

import static java.util.Objects.requireNonNull;

import dev.gyre.bench.Referee.Outcome;
import dev.gyre.cli.bench.Load;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The running systems of one {@link Setup}, on which its rows are run one after another. */
final class Heat {
  private final Workspace workspace;
  private final Map<Side, Contender> contenders = new EnumMap<>(Side.class);
  private final Machine machine;
  private final Referee referee;
  private final @Nullable Profiler profiler;

  Heat(Workspace workspace, Launcher launcher, Referee referee, @Nullable Path profiles)
      throws IOException {
    this.workspace = workspace;
    this.referee = referee;
    Set<Side> sides = referee.sides();
    for (Side side : sides) {
      contenders.put(side, launcher.start(side));
    }
    machine =
        new Machine(
            workspace,
            () ->
                contenders.values().stream()
                    .map(Contender::cpu)
                    .reduce(Duration.ZERO, Duration::plus),
            launcher.setup.brokers);
    profiler =
        profiles == null || !sides.contains(Side.GYRE)
            ? null
            : new Profiler(workspace, requireNonNull(contenders.get(Side.GYRE)), profiles);
  }

  Outcome run(Row row, long roundBytes, Duration roundTime) throws IOException {
    Load load = row.load(roundBytes, roundTime);
    Outcome outcome;
    if (row.work().isFault()) {
      outcome = referee.judge(row, new FaultTrack(row, load, contenders, machine, workspace));
    } else if (row.work() == Row.Work.SPLIT) {
      outcome =
          referee.judge(
              row, new SplitTrack(row, load, requireNonNull(contenders.get(Side.GYRE)), machine));
    } else if (row.work() == Row.Work.GROW) {
      try (var track =
          new GrowTrack(row, load, requireNonNull(contenders.get(Side.GYRE)), machine, workspace)) {
        track.begin(row.fill(roundBytes));
        outcome = referee.judge(row, track);
      }
    } else if (!row.work().isLoad()) {
      try (var track = new MoveTrack(row, load, row.fill(roundBytes), contenders, machine)) {
        track.begin();
        outcome = referee.judge(row, track);
      }
    } else {
      var track = new ProcessTrack(row, load, contenders, machine, profiler);
      track.begin();
      outcome = referee.judge(row, track);
      if (profiler != null) {
        track.run(Side.GYRE, row.gyreSettings(outcome.kafkaSettings()), Track.Purpose.PROFILE);
      }
    }
    for (Contender contender : contenders.values()) {
      contender.order(Order.Step.END_ROW, row.job(load, Map.of()));
    }
    return outcome;
  }
}
