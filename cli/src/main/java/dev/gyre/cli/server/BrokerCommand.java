package dev.gyre.cli.server;

import dev.gyre.broker.Broker;
import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.cli.shell.Shell;
import dev.gyre.console.Console;
import dev.gyre.kafka.KafkaProtocol;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code gyre broker}. The settings check themselves, so the flags are plain text here. */
@Command(
    name = "broker",
    description = {
      "Run a broker.",
      "A setting comes from its flag or --set, else a GYRE_CFG_* variable, else the file. id, zookeeper and data are required."
    },
    sortOptions = false)
public final class BrokerCommand extends ServerCommand {
  @Option(
      names = "--id",
      paramLabel = "N",
      description = "The broker's number, unique in its cluster.")
  @Nullable String id;

  @Option(names = "--zookeeper", paramLabel = "ADDRESS", description = "HOST:PORT[,...][/chroot]")
  @Nullable String zookeeper;

  @Option(names = "--data", paramLabel = "DIR", description = "Where it keeps its records.")
  @Nullable String data;

  @Option(
      names = "--host",
      paramLabel = "H",
      description = "The interface to listen on. Default: 127.0.0.1.")
  @Nullable String host;

  @Option(
      names = "--port",
      paramLabel = "P",
      description = "The port; 0 for any free one. Default: 7400.")
  @Nullable String port;

  @Option(
      names = "--kafka-port",
      paramLabel = "P",
      description =
          "The port for Kafka's clients, or off. Default: 9092, or any free one if that is taken.")
  @Nullable String kafkaPort;

  @Option(
      names = "--http-port",
      paramLabel = "P",
      description =
          "The port for health, metrics and the console, or off. Default: 7480, or any free one if that is taken.")
  @Nullable String httpPort;

  @Option(
      names = "--advertise",
      paramLabel = "H[:P]",
      description = "The address for clients, if it is another.")
  @Nullable String advertise;

  @Option(
      names = "--rack",
      paramLabel = "R",
      description = "Its failure domain. Counts at its first join.")
  @Nullable String rack;

  @Option(
      names = "--weight",
      paramLabel = "W",
      description = "Its share of partitions. Counts at its first join. Default: 1.")
  @Nullable String weight;

  @Mixin SecurityFlags security = new SecurityFlags();

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "A file with one key = value a line.")
  @Nullable Path config;

  @Option(names = "--set", paramLabel = "K=V", description = "Any broker setting.")
  Map<String, String> flags = new LinkedHashMap<>();

  public BrokerCommand(Shell shell) {
    super(shell);
  }

  @Override
  void run() {
    add(flags, "id", id);
    add(flags, "zookeeper", zookeeper);
    add(flags, "data", data);
    add(flags, "host", host);
    add(flags, "port", port);
    add(flags, "kafka-port", kafkaPort);
    add(flags, "http-port", httpPort);
    add(flags, "advertise", advertise);
    add(flags, "rack", rack);
    add(flags, "weight", weight);
    security.addTo(flags);
    BrokerSettings settings = BrokerSettings.load(flags, shell.environment(), config);
    try (Console console = startBroker(settings)) {
      Broker broker = console.broker();
      watch(broker.terminated());
      serve(
          "broker "
              + broker.id()
              + " on "
              + broker.address()
              + broker.kafkaAddress().map(address -> ", Kafka on " + address).orElse(""),
          console.url().map(url -> "The console is on " + url).stream().toArray(String[]::new));
    }
  }

  /** Starts a broker with all three of its listeners. */
  static Console startBroker(BrokerSettings settings) {
    return Console.start(
        settings, () -> Broker.start(settings, new LocalDisk(), new KafkaProtocol()));
  }
}
