package dev.gyre.console.health;

import dev.gyre.broker.Broker;
import dev.gyre.broker.cluster.Cluster;
import dev.gyre.client.Admin;
import dev.gyre.console.http.Response;
import java.util.List;

/** Turns verdicts into the statuses that probes and monitors go by. */
public final class Checks {
  private Checks() {}

  /** It does not block. */
  public static Response ready(Broker broker) {
    Cluster cluster = broker.instruments().cluster();
    return new Readiness(cluster.view().standing(), broker.id(), cluster.incarnation())
        .obstacle()
        .map(obstacle -> Response.text(503, "Not ready. " + obstacle))
        .orElseGet(() -> Response.text(200, "ready"));
  }

  /** It asks every leader, as {@code gyre health} does. The notes on moves are the command's. */
  public static Response health(Admin admin) {
    HealthReport report = HealthReport.of(admin.health(), List.of());
    return Response.json(report.healthy() ? 200 : 503, report);
  }
}
