package dev.gyre.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.bench.Referee.Outcome;
import dev.gyre.cli.bench.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Times placement, each round in a new {@link Planner} with a broker's JVM options. */
final class PlanRace {
  private final Workspace workspace;
  private final Launcher launcher;

  PlanRace(Workspace workspace, Launcher launcher) {
    this.workspace = workspace;
    this.launcher = launcher;
  }

  List<Outcome> run(Row whole, int rounds) throws IOException {
    String file = workspace.newFile("placed").toString();
    plan(whole, file, Planner.Change.NONE);
    List<Outcome> outcomes = new ArrayList<>();
    for (Planner.Change change :
        List.of(Planner.Change.JOIN, Planner.Change.LEAVE, Planner.Change.DOUBLING)) {
      Row row = whole.part(change.name().toLowerCase(Locale.ROOT));
      List<Sample> samples = new ArrayList<>();
      for (int round = 0; round < rounds; round++) {
        List<Result> times =
            plan(row, file, change)
                .lines()
                .map(nanos -> new Result(row.partitions(), 0, Long.parseLong(nanos), null))
                .toList();
        Sample sample = Sample.of(times.get(0), times.get(times.size() - 1));
        Report.tell(row, Side.GYRE, Track.Purpose.MEASUREMENT, sample, Map.of());
        samples.add(sample);
      }
      outcomes.add(new Outcome(row, Map.of(Side.GYRE, samples), Map.of()));
    }
    return outcomes;
  }

  private String plan(Row row, String file, Planner.Change change) throws IOException {
    Child planner =
        workspace.startPiped(
            "planner",
            launcher.inPlaceOfGyre(
                Planner.class,
                "broker",
                change.name(),
                Integer.toString(row.partitions()),
                Integer.toString(row.replicas()),
                file));
    planner.finish();
    return new String(planner.process().getInputStream().readAllBytes(), UTF_8);
  }
}
