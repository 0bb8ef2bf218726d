package dev.gyre.console.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.broker.Broker;
import dev.gyre.broker.Instruments;
import dev.gyre.broker.access.Access;
import dev.gyre.broker.access.Rights;
import dev.gyre.broker.cluster.ClusterView;
import dev.gyre.console.http.Request;
import dev.gyre.console.http.Response;
import dev.gyre.console.http.Route;
import dev.gyre.protocol.security.Tls;
import java.util.concurrent.CompletableFuture;

/** Answers a scrape of one broker. Whoever makes it closes it. */
public final class Metrics implements Route, AutoCloseable {
  /** The most topics in a scrape, and the most pairs of group and topic. */
  private static final int LIMIT = 1_000;

  private static final String FORMAT = "text/plain; version=0.0.4; charset=utf-8";

  private final Instruments broker;
  private final Access access;

  private final CompletableFuture<LastingMeters> lasting;

  /** It returns at once. Timing begins when Micrometer has been loaded, in the background. */
  public Metrics(Broker running) {
    broker = running.instruments();
    access = running.access();

    lasting =
        CompletableFuture.supplyAsync(
            () -> startTiming(running.instruments()),
            task -> new Thread(task, "gyre-metrics").start());
  }

  /** Without a right to the cluster, a user gets only the series of its topics and groups. */
  @Override
  public Response answer(Request request) {
    Rights rights = access.servicesFor(request.caller()).rights();
    LastingMeters meters = request.await(lasting);
    ClusterView view = broker.cluster().view();
    var sheet = new Sheet();
    int topics = new TopicFigures(broker, view.standing().state(), LIMIT).writeTo(sheet, rights);
    GroupFigures.Omitted groups = new GroupFigures(broker, view, LIMIT).writeTo(sheet, rights);
    sheet.put(Metric.METRICS_OMITTED, topics, "topic");
    sheet.put(Metric.METRICS_OMITTED, groups.beyondLimit(), "group");
    sheet.put(Metric.METRICS_OMITTED, groups.unanswered(), "lag");
    if (!rights.seesCluster()) {
      return Response.ok(FORMAT, sheet.text().getBytes(UTF_8));
    }
    new ClusterFigures(view.standing()).writeTo(sheet);
    new BrokerFigures(broker, view.standing()).writeTo(sheet);
    sheet.put(Metric.REFUSED_LOGINS_TOTAL, access.isSecured() ? access.logins().refusals() : 0);
    broker
        .listener()
        .tls()
        .flatMap(Tls::expiry)
        .ifPresent(at -> sheet.put(Metric.TLS_EXPIRY_TIMESTAMP_SECONDS, at.getEpochSecond()));
    return Response.ok(FORMAT, (sheet.text() + meters.text()).getBytes(UTF_8));
  }

  @Override
  public void close() {
    lasting.thenAccept(LastingMeters::close);
  }

  private static LastingMeters startTiming(Instruments broker) {
    var meters = new LastingMeters();
    broker.vitals().timeWith(meters);
    broker.store().journal().timeSyncs(meters::onSynced);
    return meters;
  }
}
