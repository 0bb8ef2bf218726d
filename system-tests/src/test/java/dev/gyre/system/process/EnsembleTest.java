package dev.gyre.system.process;

import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class EnsembleTest extends ProcessTest {
  private static final List<Integer> IDS = List.of(1, 2, 3);

  private final int portZero = Ports.freeRun(IDS.size() + 1);
  private final String peers =
      IDS.stream()
          .map(id -> id + "=" + Ports.address(Ports.free()) + ":" + Ports.free())
          .collect(joining(","));

  /** Each server is lost in turn, so one of the losses is the leader's. */
  @Test
  void threeZooKeepersServeAfterLosingAnyOne() throws Exception {
    Map<Integer, Child> servers = new HashMap<>();
    IDS.forEach(id -> servers.put(id, launch(id)));
    servers.values().forEach(Child::awaitReady);
    String ensemble = IDS.stream().map(id -> Ports.address(portZero + id)).collect(joining(","));
    var cluster = new Cluster(terminal, ensemble, 2);

    for (int id : IDS) {
      servers.get(id).kill();
      // A broker's start and a new topic both write to ZooKeeper.
      cluster.kill(1);
      cluster.start(1);
      try (var traffic = new Traffic(cluster, "without-" + id)) {
        traffic.verify();
      }
      servers.put(id, launch(id).awaitReady());
    }
  }

  private Child launch(int id) {
    return terminal.gyre(
        "zookeeper", "--data", "peer" + id, "--port", portZero + id, "--id", id, "--peers", peers);
  }
}
