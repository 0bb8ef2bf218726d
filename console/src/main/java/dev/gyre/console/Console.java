package dev.gyre.console;

import dev.gyre.broker.Broker;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.console.health.Checks;
import dev.gyre.console.http.HttpServer;
import dev.gyre.console.http.Response;
import dev.gyre.console.http.Routes;
import dev.gyre.console.metrics.Metrics;
import dev.gyre.console.web.Clients;
import dev.gyre.console.web.WebConsole;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A broker, and its HTTP port. Whoever starts it closes it, which closes both. */
public final class Console implements AutoCloseable {
  private final Broker broker;
  private final @Nullable Port port;

  private record Port(HttpServer server, Routes routes, Clients clients, Metrics metrics) {}

  private Console(Broker broker, @Nullable Port port) {
    this.broker = broker;
    this.port = port;
  }

  /**
   * Opens the port, unless it is off, and only then starts the broker, so that a liveness probe
   * gets its answer during a long recovery. If either fails, nothing is left running.
   */
  public static Console start(BrokerSettings settings, Supplier<Broker> starter) {
    if (settings.http().port().equals(BrokerSettings.OFF)) {
      return new Console(starter.get(), null);
    }
    var routes =
        new Routes()
            .addProbe("/live", () -> Response.text(200, "live"))
            .addProbe("/ready", () -> Response.text(503, "Not ready. It is starting."));
    var server = new HttpServer(settings, routes);
    Broker broker;
    try {
      broker = starter.get();
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
    var clients = new Clients(broker, settings.security());
    var metrics = new Metrics(broker);
    routes
        .add("/health", request -> Checks.health(clients.adminOf(request.caller())))
        .add("/metrics", metrics);
    WebConsole.addTo(routes, broker, clients);
    server.open(broker);
    routes.addProbe("/ready", () -> Checks.ready(broker));
    return new Console(broker, new Port(server, routes, clients, metrics));
  }

  public Broker broker() {
    return broker;
  }

  /** Where a browser finds it, such as {@code http://127.0.0.1:7480}, unless the port is off. */
  public Optional<String> url() {
    return Optional.ofNullable(port).map(open -> open.server.url(broker.address().host()));
  }

  @Override
  public void close() {
    if (port == null) {
      broker.close();
      return;
    }
    port.routes.addProbe("/ready", () -> Response.text(503, "Not ready. It is stopping."));
    // The port goes after the broker, which still counts as live while it hands over.
    try (Metrics measured = port.metrics;
        Clients asked = port.clients;
        HttpServer server = port.server) {
      broker.close();
    }
  }
}
