package dev.gyre.cli.server;

import dev.gyre.broker.Fleet;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.broker.settings.HttpSettings;
import dev.gyre.broker.settings.Scope;
import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.Shell;
import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.EmbeddedZooKeeper;
import java.io.IOException;
import java.net.BindException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code gyre dev}. */
@Command(
    name = "dev",
    description = "Run ZooKeeper and some brokers in one process.",
    sortOptions = false)
public final class DevCommand extends ServerCommand {
  static final int MAX_BROKERS = 16;
  static final String LOOPBACK = "127.0.0.1";

  private static final int DEFAULT_BROKERS = 3;
  private static final int PORT_ATTEMPTS = 5;

  private static final String KAFKA_PORT = "kafka-port";
  private static final String HTTP_PORT = "http-port";
  private static final Set<String> OWN_KEYS =
      Set.of("id", "zookeeper", "data", "port", KAFKA_PORT, HTTP_PORT);

  @Option(
      names = "--brokers",
      paramLabel = "N",
      description = "Default: as many as the data has, or else 3.")
  @Nullable Integer brokerCount;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Kept between runs. Default: ./gyre-data.")
  Path data = Path.of("gyre-data");

  @Option(
      names = "--port",
      paramLabel = "P",
      description =
          "The first broker's port, which the others follow; 0 for any free ones. Default: 7400, or the next that are free.")
  @Nullable Integer port;

  @Option(
      names = "--kafka-port",
      paramLabel = "P",
      description =
          "The same for Kafka's clients, or off. Default: 9092, or the next that are free; with --port 0, any.")
  @Nullable String kafkaPort;

  @Option(
      names = "--http-port",
      paramLabel = "P",
      description = "The same for health, metrics and the console. Default: 7480.")
  @Nullable String httpPort;

  @Mixin SecurityFlags security = new SecurityFlags();

  @Option(names = "--set", paramLabel = "K=V", description = "A broker or cluster setting.")
  Map<String, String> settings = new LinkedHashMap<>();

  private final Map<String, String> brokerSettings = new HashMap<>();
  private final Map<String, String> clusterSettings = new HashMap<>();
  private final int defaultPort;
  private final List<SidePort> sidePorts;

  public DevCommand(Shell shell) {
    this(shell, Address.DEFAULT_PORT, BrokerSettings.USUAL_KAFKA_PORT, HttpSettings.USUAL_PORT);
  }

  DevCommand(Shell shell, int defaultPort, int defaultKafkaPort, int defaultHttpPort) {
    super(shell);
    this.defaultPort = defaultPort;
    sidePorts =
        List.of(
            new SidePort(
                KAFKA_PORT, defaultKafkaPort, "Kafka's clients", BrokerSettings::kafkaPort),
            new SidePort(HTTP_PORT, defaultHttpPort, "HTTP", given -> given.http().port()));
  }

  @Override
  void run() throws IOException, InterruptedException {
    var directory = new DevDirectory(data);
    int count = countBrokers(directory.brokers());
    security.addTo(settings);
    settings.forEach(this::sortSetting);
    if (kafkaPort != null) {
      brokerSettings.put(KAFKA_PORT, kafkaPort);
    }
    if (httpPort != null) {
      brokerSettings.put(HTTP_PORT, httpPort);
    }
    BrokerSettings sample = checkBeforeWriting(directory, count);
    try (EmbeddedZooKeeper zookeeper = startZooKeeper(directory);
        DevBrokers brokers = startBrokers(directory, zookeeper.connectString(), sample, count)) {
      watch(zookeeper.stopped());
      brokers.all().forEach(broker -> watch(broker.terminated()));
      Address first = brokers.all().get(0).address();
      Credentials own = sample.security().peerCredentials();
      configure(directory, first, own, count);
      Fleet.awaitRing(brokers.all());
      var greeting = new DevGreeting(brokers, zookeeper.connectString(), data);
      serve(greeting.ready(), greeting.hints(shell.environment()));
    }
  }

  private int countBrokers(int stored) {
    if (brokerCount == null) {
      return stored > 0 ? stored : DEFAULT_BROKERS;
    }
    if (brokerCount < 1 || brokerCount > MAX_BROKERS) {
      throw CommandException.wrongCall(
          "--brokers takes 1 to %s, not %s.".formatted(MAX_BROKERS, brokerCount));
    }
    if (brokerCount < stored) {
      throw new CommandException(
          "%s has the data of %s brokers, and with %s some partitions would be out of reach. Leave --brokers out, or choose another --data."
              .formatted(data, stored, brokerCount));
    }
    return brokerCount;
  }

  private void sortSetting(String key, String value) {
    if (OWN_KEYS.contains(key)) {
      throw CommandException.wrongCall(
          "gyre dev sets each broker's "
              + key
              + " itself, from --brokers, --data, --port, --kafka-port and --http-port.");
    }
    Scope scope = Scope.among(key, Scope.BROKER, Scope.CLUSTER);
    scope.check(key, value);
    (scope == Scope.BROKER ? brokerSettings : clusterSettings).put(key, value);
  }

  /** A wrong call leaves no directory behind. Returns the settings that the brokers share. */
  private BrokerSettings checkBeforeWriting(DevDirectory directory, int count) {
    BrokerSettings sample = settingsOf(1, directory, LOOPBACK, Map.of("port", "0"));
    sample.security().checkExposure(sample.host());
    if (count > 1
        && Stream.of(sample.advertise(), sample.advertiseKafka())
            .flatMap(Optional::stream)
            .anyMatch(given -> given.port().isPresent())) {
      throw CommandException.wrongCall(
          "Several brokers cannot advertise one port. Give only the host.");
    }
    if (port != null) {
      DevPorts.checkRange("--port", port, count);
    }
    sidePorts.forEach(
        side ->
            given(side, sample).ifPresent(first -> DevPorts.checkRange(side.flag(), first, count)));
    return sample;
  }

  private OptionalInt given(SidePort side, BrokerSettings sample) {
    return side.given(sample, port != null && port == 0);
  }

  private EmbeddedZooKeeper startZooKeeper(DevDirectory directory) {
    try {
      return EmbeddedZooKeeper.start(directory.zookeeper(), LOOPBACK, 0);
    } catch (IOException e) {
      throw new CommandException(
          "Cannot run a cluster in " + data + ". " + CommandException.describe(e), e);
    }
  }

  private DevBrokers startBrokers(
      DevDirectory directory, String zookeeper, BrokerSettings sample, int count) {
    for (int attempt = 1; ; attempt++) {
      var ports = new DevPorts(sample.host(), count);
      // Ports that were asked for come first, so that a search steps around them.
      sidePorts.forEach(
          side -> given(side, sample).ifPresent(asked -> ports.require(side.flag(), asked)));
      int first = port == null ? ports.search(defaultPort) : ports.require("--port", port);
      var firsts = new LinkedHashMap<SidePort, Integer>();
      sidePorts.stream()
          .filter(side -> !side.isOff(sample))
          .forEach(
              side ->
                  firsts.put(
                      side, given(side, sample).orElseGet(() -> ports.search(side.usual()))));
      var all = new ArrayList<BrokerSettings>();
      for (int i = 0; i < count; i++) {
        var own = new HashMap<>(Map.of("port", String.valueOf(DevPorts.nth(first, i))));
        for (var side : firsts.entrySet()) {
          own.put(side.getKey().key(), String.valueOf(DevPorts.nth(side.getValue(), i)));
        }
        all.add(settingsOf(i + 1, directory, zookeeper, own));
      }
      try {
        DevBrokers brokers = DevBrokers.start(all);
        if (port == null && first != defaultPort) {
          noteTaken(defaultPort, "the brokers start", first);
        }
        firsts.forEach(
            (side, found) -> {
              if (given(side, sample).isEmpty() && found != side.usual()) {
                noteTaken(side.usual(), "the ports for " + side.purpose() + " start", found);
              }
            });
        return brokers;
      } catch (GyreException e) {
        // Another process can take a port between the probe and the broker's own bind.
        if (attempt == PORT_ATTEMPTS || !(e.getCause() instanceof BindException)) {
          throw e;
        }
      }
    }
  }

  private void noteTaken(int usual, String what, int first) {
    shell.note("Port %s or one after it is taken, so %s at %s.".formatted(usual, what, first));
  }

  private BrokerSettings settingsOf(
      int id, DevDirectory directory, String zookeeper, Map<String, String> ports) {
    Map<String, String> flags = new HashMap<>(brokerSettings);
    flags.put("id", String.valueOf(id));
    flags.put("zookeeper", zookeeper);
    flags.put("data", directory.broker(id).toString());
    flags.putAll(ports);
    return BrokerSettings.load(flags, shell.environment(), null);
  }

  /** Only a new cluster gets the defaults, so that {@code gyre config set} outlasts a restart. */
  private void configure(DevDirectory directory, Address broker, Credentials credentials, int count)
      throws IOException {
    if (!directory.isSetUp()) {
      clusterSettings.putIfAbsent("auto-create-topics", "true");
      clusterSettings.putIfAbsent("default-replicas", String.valueOf(Math.min(3, count)));
    }
    if (!clusterSettings.isEmpty()) {
      try (Admin admin = Admin.connect(broker.toString(), credentials)) {
        admin.alterSettings(clusterSettings);
      }
      directory.markSetUp();
    }
  }
}
