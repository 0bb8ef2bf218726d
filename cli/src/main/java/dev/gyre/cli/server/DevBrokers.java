package dev.gyre.cli.server;

import dev.gyre.broker.Broker;
import dev.gyre.broker.Fleet;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.console.Console;
import java.util.List;

/** The brokers of {@code gyre dev}, with their consoles. */
record DevBrokers(List<Console> consoles) implements AutoCloseable {
  static DevBrokers start(List<BrokerSettings> settings) {
    return new DevBrokers(Fleet.start(settings, BrokerCommand::startBroker, Console::close));
  }

  List<Broker> all() {
    return consoles.stream().map(Console::broker).toList();
  }

  @Override
  public void close() {
    Fleet.stop(consoles, Console::close);
  }
}
