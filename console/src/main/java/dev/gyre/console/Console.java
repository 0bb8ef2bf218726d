package dev.gyre.console;

import dev.gyre.broker.Broker;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.console.http.HttpServer;
import dev.gyre.console.http.Response;
import dev.gyre.console.http.Routes;
import dev.gyre.console.web.WebConsole;
import dev.gyre.protocol.Address;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A broker, and its HTTP port. Whoever starts it closes it, which closes both. */
public final class Console implements AutoCloseable {
  private final Broker broker;
  private final @Nullable HttpServer server;
  private final @Nullable WebConsole web;

  private Console(Broker broker, @Nullable HttpServer server, @Nullable WebConsole web) {
    this.web = web;
    this.broker = broker;
    this.server = server;
  }

  /**
   * Opens the port, unless it is off, and only then starts the broker, so that a liveness probe
   * gets its answer during a long recovery. If either fails, nothing is left running.
   */
  public static Console start(BrokerSettings settings, Supplier<Broker> starter) {
    if (settings.http().port().equals(BrokerSettings.OFF)) {
      return new Console(starter.get(), null, null);
    }
    var routes = new Routes().addProbe("/live", () -> Response.text(200, "live"));
    var server = new HttpServer(settings, routes);
    try {
      Broker broker = starter.get();
      var web = new WebConsole(broker, routes);
      routes.complete();
      return new Console(broker, server, web);
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
  }

  public Broker broker() {
    return broker;
  }

  /** Where a browser finds it, such as {@code http://127.0.0.1:7480}, unless the port is off. */
  public Optional<String> url() {
    return Optional.ofNullable(server)
        .map(open -> "http://" + new Address(broker.address().host(), open.port()));
  }

  @Override
  public void close() {
    // The port goes last, so that a broker that is handing over still counts as live.
    try (server) {
      if (web != null) {
        web.close();
      }
      broker.close();
    }
  }
}
