package dev.gyre.cli.server;

import static java.util.stream.Collectors.joining;

import dev.gyre.broker.Broker;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.broker.settings.Scope;
import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.Shell;
import dev.gyre.client.Admin;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.EmbeddedZooKeeper;
import java.io.IOException;
import java.net.BindException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code gyre dev}. */
@Command(
    name = "dev",
    description = "Run ZooKeeper and some brokers in one process.",
    sortOptions = false)
public final class DevCommand extends ServerCommand {
  static final int MAX_BROKERS = 16;

  private static final int DEFAULT_BROKERS = 3;
  private static final int MAX_PORT = 65_535;
  private static final int PORT_ATTEMPTS = 5;
  private static final String LOOPBACK = "127.0.0.1";
  private static final Set<String> OWN_KEYS = Set.of("id", "zookeeper", "data", "port");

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

  @Option(names = "--set", paramLabel = "K=V", description = "A broker or cluster setting.")
  Map<String, String> settings = new LinkedHashMap<>();

  private final Map<String, String> brokerSettings = new HashMap<>();
  private final Map<String, String> clusterSettings = new HashMap<>();
  private final int defaultPort;

  public DevCommand(Shell shell) {
    this(shell, Address.DEFAULT_PORT);
  }

  DevCommand(Shell shell, int defaultPort) {
    super(shell);
    this.defaultPort = defaultPort;
  }

  @Override
  void run() throws IOException, InterruptedException {
    var directory = new DevDirectory(data);
    int count = countBrokers(directory.brokers());
    settings.forEach(this::sortSetting);
    String host = checkBeforeWriting(directory, count);
    try (EmbeddedZooKeeper zookeeper = startZooKeeper(directory);
        DevBrokers brokers = startBrokers(directory, zookeeper.connectString(), host, count)) {
      watch(zookeeper.stopped());
      brokers.all().forEach(broker -> watch(broker.terminated()));
      Address first = brokers.all().get(0).address();
      configure(directory, first, count);
      brokers.awaitRing();
      announce(zookeeper, brokers.all());
    }
  }

  private void announce(EmbeddedZooKeeper zookeeper, List<Broker> brokers) {
    Address first = brokers.get(0).address();
    boolean isDefault =
        first.equals(new Address(LOOPBACK, Address.DEFAULT_PORT))
            && !shell.environment().containsKey("GYRE_SERVER");
    String server = isDefault ? "" : " --server " + quoted(first.toString());
    // The script says how it was called, since it need not be on the PATH.
    String gyre = quoted(System.getProperty("gyre.command", "gyre"));
    serve(
        "%s on %s"
            .formatted(
                brokers.size() == 1 ? "1 broker" : brokers.size() + " brokers",
                brokers.stream().map(broker -> broker.address().toString()).collect(joining(","))),
        "ZooKeeper is on %s, and the data in %s. Ctrl-C stops it."
            .formatted(zookeeper.connectString(), data.toAbsolutePath().normalize()),
        "",
        "In another terminal:",
        "  echo hello | " + gyre + " produce greetings" + server,
        "  " + gyre + " consume greetings --until-end" + server,
        "  " + gyre + " ring" + server);
  }

  /** As one word for a shell. */
  private static String quoted(String word) {
    return word.matches("[\\w./:-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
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
          "gyre dev sets each broker's " + key + " itself, from --brokers, --data and --port.");
    }
    Scope scope = Scope.among(key, Scope.BROKER, Scope.CLUSTER);
    scope.check(key, value);
    (scope == Scope.BROKER ? brokerSettings : clusterSettings).put(key, value);
  }

  /** A wrong call leaves no directory behind. Returns the host that the brokers listen on. */
  private String checkBeforeWriting(DevDirectory directory, int count) {
    BrokerSettings sample = settingsOf(1, directory, LOOPBACK, 0);
    if (count > 1 && sample.advertise().filter(given -> given.port().isPresent()).isPresent()) {
      throw CommandException.wrongCall(
          "Several brokers cannot advertise one port. Give only the host.");
    }
    if (port != null && (port < 0 || port > MAX_PORT - count + 1)) {
      throw CommandException.wrongCall(
          "--port takes 0 to %s, not %s.".formatted(MAX_PORT - count + 1, port));
    }
    return sample.host();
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
      DevDirectory directory, String zookeeper, String host, int count) {
    for (int attempt = 1; ; attempt++) {
      int first =
          port == null
              ? DevBrokers.freePorts(host, defaultPort, count)
              : requireFree(host, port, count);
      try {
        DevBrokers brokers =
            DevBrokers.start(
                IntStream.range(0, count)
                    .mapToObj(
                        i -> settingsOf(i + 1, directory, zookeeper, first == 0 ? 0 : first + i))
                    .toList());
        if (port == null && first != defaultPort) {
          shell.note(
              "Port %s or one after it is taken, so the brokers start at %s."
                  .formatted(defaultPort, first));
        }
        return brokers;
      } catch (GyreException e) {
        // Another process can take a port between the probe and the broker's own bind.
        if (port != null || attempt == PORT_ATTEMPTS || !(e.getCause() instanceof BindException)) {
          throw e;
        }
      }
    }
  }

  /** Refuses before any broker has joined the ring, where it would stay. */
  private static int requireFree(String host, int first, int count) {
    for (int port = first; first > 0 && port < first + count; port++) {
      if (!DevBrokers.isFree(host, port)) {
        throw new CommandException(
            "Cannot listen on %s: the port is in use, or not allowed. The brokers need ports %s to %s. Choose another --port, or leave it out."
                .formatted(new Address(host, port), first, first + count - 1));
      }
    }
    return first;
  }

  private BrokerSettings settingsOf(int id, DevDirectory directory, String zookeeper, int ownPort) {
    Map<String, String> flags = new HashMap<>(brokerSettings);
    flags.put("id", String.valueOf(id));
    flags.put("zookeeper", zookeeper);
    flags.put("data", directory.broker(id).toString());
    flags.put("port", String.valueOf(ownPort));
    return BrokerSettings.load(flags, shell.environment(), null);
  }

  /** Only a new cluster gets the defaults, so that {@code gyre config set} outlasts a restart. */
  private void configure(DevDirectory directory, Address broker, int count) throws IOException {
    if (!directory.isSetUp()) {
      clusterSettings.putIfAbsent("auto-create-topics", "true");
      clusterSettings.putIfAbsent("default-replicas", String.valueOf(Math.min(3, count)));
    }
    if (!clusterSettings.isEmpty()) {
      try (Admin admin = Admin.connect(broker.toString())) {
        admin.alterSettings(clusterSettings);
      }
      directory.markSetUp();
    }
  }
}
