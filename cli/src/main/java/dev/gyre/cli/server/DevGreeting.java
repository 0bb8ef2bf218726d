package dev.gyre.cli.server;

import static java.util.stream.Collectors.joining;

import dev.gyre.broker.Broker;
import dev.gyre.protocol.Address;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What {@code gyre dev} says once it serves. */
record DevGreeting(DevBrokers running, String zookeeper, Path data) {
  /** The rest of the line that starts with {@code ready}. */
  String ready() {
    List<Broker> brokers = running.all();
    String kafka =
        brokers.stream()
            .flatMap(broker -> broker.kafkaAddress().stream())
            .map(Address::toString)
            .collect(joining(","));
    return "%s on %s%s"
        .formatted(
            brokers.size() == 1 ? "1 broker" : brokers.size() + " brokers",
            brokers.stream().map(broker -> broker.address().toString()).collect(joining(",")),
            kafka.isEmpty() ? "" : ", Kafka on " + kafka);
  }

  /** Where things are, and the next commands to paste. */
  String[] hints(Map<String, String> environment) {
    Broker first = running.all().get(0);
    boolean isDefault =
        first.address().equals(new Address(DevCommand.LOOPBACK, Address.DEFAULT_PORT))
            && !environment.containsKey("GYRE_SERVER");
    String server = isDefault ? "" : " --server " + quoted(first.address().toString());
    // The script says how it was called, since it need not be on the PATH.
    String gyre = quoted(System.getProperty("gyre.command", "gyre"));
    return new String[] {
      running
          .consoles()
          .get(0)
          .url()
          .map("The console is on %s"::formatted)
          .orElse("The console is off."),
      "ZooKeeper is on %s, and the data in %s. Ctrl-C stops it."
          .formatted(zookeeper, data.toAbsolutePath().normalize()),
      "",
      first.tls().isEmpty()
          ? "In another terminal:"
          : "In another terminal, with GYRE_TLS_CA, GYRE_USER and GYRE_PASSWORD set:",
      "  echo hello | " + gyre + " produce greetings" + server,
      "  " + gyre + " consume greetings --until-end" + server,
      "  " + gyre + " ring" + server
    };
  }

  /** As one word for a shell. */
  private static String quoted(String word) {
    return word.matches("[\\w./:-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
