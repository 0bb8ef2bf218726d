package dev.gyre.broker.settings;

import dev.gyre.broker.settings.Setting.Kind;
import dev.gyre.zookeeper.Credentials;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings of one broker, fixed when it starts. */
public record BrokerSettings(
    int id,
    String zookeeper,
    Credentials zookeeperLogin,
    Path data,
    String host,
    int port,
    Optional<Advertised> advertise,
    Optional<Advertised> advertisePeers,
    String kafkaPort,
    Optional<Advertised> advertiseKafka,
    HttpSettings http,
    String rack,
    double weight,
    Duration sessionTimeout,
    Duration lagTimeout,
    long minFreeBytes,
    long journalBytes,
    Duration checkpointInterval,
    long requestMemoryBytes,
    long deliveryMemoryBytes,
    int maxConnections,
    int maxProducerStates,
    Duration stallTimeout,
    Duration idleTimeout,
    SecuritySettings security) {
  public static final int USUAL_KAFKA_PORT = 9092;

  // What kafka-port and http-port take besides a number.
  public static final String AUTO = "auto";
  public static final String OFF = "off";

  private static final Kind<Advertised> ADDRESS =
      new Kind<>(
          "HOST or HOST:PORT that others can reach, with an IPv6 host in brackets",
          Advertised::parse,
          Advertised::isDialable);

  private static final Setting<Integer> ID =
      new Setting<>(
          "id",
          null,
          Kind.whole(0, Integer.MAX_VALUE),
          "The broker's number, unique in its cluster. Required.");
  private static final Setting<String> ZOOKEEPER =
      new Setting<>(
          "zookeeper",
          null,
          Kind.text("HOST:PORT[,HOST:PORT...][/chroot]", "\\p{Graph}+"),
          "The ZooKeeper servers that hold the cluster's state. Required.");
  private static final Setting<Path> DATA =
      new Setting<>(
          "data",
          null,
          new Kind<>("a directory", Path::of, path -> !path.toString().isEmpty()),
          "Where the broker keeps its journal and partitions. Required.");
  private static final Setting<String> HOST =
      new Setting<>(
          "host",
          "127.0.0.1",
          Kind.text("a host name or IP address", "[\\w.:%-]{1,253}"),
          "The interface to listen on.");
  private static final Setting<Integer> PORT =
      new Setting<>(
          "port", "7400", Kind.whole(0, 65_535), "The port to listen on. With 0, any free one.");
  private static final Setting<Advertised> ADVERTISE =
      new Setting<>(
          "advertise",
          null,
          ADDRESS,
          "The address given to clients, where it differs from the one listened on.");
  private static final Setting<Advertised> ADVERTISE_PEERS =
      new Setting<>(
          "advertise-peers",
          null,
          ADDRESS,
          "The address given to other brokers, where it differs from the clients'.");
  private static final Setting<String> KAFKA_PORT =
      new Setting<>(
          "kafka-port",
          AUTO,
          Kind.optionalPort(),
          "The port for Kafka's clients. With auto, 9092, or any free one if that is taken.");
  private static final Setting<Advertised> ADVERTISE_KAFKA =
      new Setting<>(
          "advertise-kafka",
          null,
          ADDRESS,
          "The address given to Kafka's clients, where it is not the advertised host with kafka-port.");
  private static final Setting<String> RACK =
      new Setting<>(
          "rack",
          "",
          Kind.text("up to 64 letters, digits and . _ - : /", "[\\w.:/-]{0,64}"),
          "The failure domain that the broker is in. Counts at its first join only.");
  private static final Setting<Double> WEIGHT =
      new Setting<>(
          "weight",
          "1",
          Kind.<Double>range("a number", Double::parseDouble, "0.01", "100"),
          "The broker's share of partitions, relative to others. Counts at its first join only.");
  private static final Setting<Duration> SESSION_TIMEOUT =
      new Setting<>(
          "session-timeout",
          "6s",
          Kind.duration("500ms", "60s"),
          "How long ZooKeeper waits for a silent broker before it counts as gone.");
  private static final Setting<Duration> LAG_TIMEOUT =
      new Setting<>(
          "lag-timeout",
          "5s",
          Kind.duration("500ms", "10m"),
          "How long a replica may make no progress before it leaves the in-sync set.");
  private static final Setting<Long> MIN_FREE_SPACE =
      new Setting<>(
          "min-free-space",
          "512MB",
          Kind.size("128MB", "1024TB"),
          "Writes are refused while the disk has less free space than this.");
  private static final Setting<Long> JOURNAL_SIZE =
      new Setting<>(
          "journal-size",
          "3GB",
          Kind.size("128MB", "1TB"),
          "The most disk space that the journal takes.");
  private static final Setting<Duration> CHECKPOINT_INTERVAL =
      new Setting<>(
          "checkpoint-interval",
          "30s",
          Kind.duration("10ms", "1d"),
          "How often partition files are synced, so that the journal can be reused.");
  private static final Setting<Long> REQUEST_MEMORY =
      new Setting<>(
          "request-memory",
          "64MB",
          Kind.size("32MB", "1TB"),
          "Memory for requests that are not answered yet. When it is full, producers wait.");
  private static final Setting<Long> DELIVERY_MEMORY =
      new Setting<>(
          "delivery-memory",
          "64MB",
          Kind.size("32MB", "1TB"),
          "Memory for records on their way to consumers. When it is full, deliveries wait.");
  private static final Setting<Integer> MAX_CONNECTIONS =
      new Setting<>(
          "max-connections",
          "10000",
          Kind.whole(1, 1_000_000),
          "Connections beyond this many are refused.");
  private static final Setting<Integer> MAX_PRODUCER_STATES =
      new Setting<>(
          "max-producer-states",
          "250000",
          Kind.whole(1, 100_000_000),
          "The pairs of producer and partition remembered in order to store retries once. When"
              + " it is reached, new producers are refused.");
  private static final Setting<Duration> STALL_TIMEOUT =
      new Setting<>(
          "stall-timeout",
          "30s",
          Kind.duration("100ms", "1d"),
          "How long a connection may sit on a half-sent frame or an unread reply.");
  private static final Setting<Duration> IDLE_TIMEOUT =
      new Setting<>(
          "idle-timeout",
          "10m",
          Kind.duration("10s", "1d"),
          "A connection that carries nothing and waits for nothing for this long is closed.");

  private static final List<Setting<?>> OWN =
      List.of(
          ID,
          ZOOKEEPER,
          DATA,
          HOST,
          PORT,
          ADVERTISE,
          ADVERTISE_PEERS,
          KAFKA_PORT,
          ADVERTISE_KAFKA,
          HttpSettings.PORT,
          HttpSettings.HOSTS,
          RACK,
          WEIGHT,
          SESSION_TIMEOUT,
          LAG_TIMEOUT,
          MIN_FREE_SPACE,
          JOURNAL_SIZE,
          CHECKPOINT_INTERVAL,
          REQUEST_MEMORY,
          DELIVERY_MEMORY,
          MAX_CONNECTIONS,
          MAX_PRODUCER_STATES,
          STALL_TIMEOUT,
          IDLE_TIMEOUT);

  static final List<Setting<?>> ALL =
      Stream.of(OWN, SecuritySettings.ALL, ZooKeeperSettings.ALL).flatMap(List::stream).toList();

  /** Reads a user's values. A missing, unknown or bad one is {@code INVALID_SETTING}. */
  public static BrokerSettings of(Map<String, String> given) {
    return of(given, Map.of());
  }

  private static BrokerSettings of(Map<String, String> given, Map<String, String> environment) {
    given.forEach(Scope.BROKER::check);
    return new BrokerSettings(
        ID.get(given),
        ZOOKEEPER.get(given),
        ZooKeeperSettings.credentials(given, environment),
        DATA.get(given),
        HOST.get(given),
        PORT.get(given),
        ADVERTISE.find(given),
        ADVERTISE_PEERS.find(given),
        KAFKA_PORT.get(given),
        ADVERTISE_KAFKA.find(given),
        HttpSettings.of(given, ownHosts(given)),
        RACK.get(given),
        WEIGHT.get(given),
        SESSION_TIMEOUT.get(given),
        LAG_TIMEOUT.get(given),
        MIN_FREE_SPACE.get(given),
        JOURNAL_SIZE.get(given),
        CHECKPOINT_INTERVAL.get(given),
        REQUEST_MEMORY.get(given),
        DELIVERY_MEMORY.get(given),
        MAX_CONNECTIONS.get(given),
        MAX_PRODUCER_STATES.get(given),
        STALL_TIMEOUT.get(given),
        IDLE_TIMEOUT.get(given),
        SecuritySettings.of(given, environment));
  }

  /**
   * Takes each setting from the first place that has it: a flag, a {@code GYRE_CFG_*} variable, the
   * file, the default. A mistake is an error that says where it is, even if it is overridden.
   */
  public static BrokerSettings load(
      Map<String, String> flags, Map<String, String> environment, @Nullable Path file) {
    Map<String, String> given = new HashMap<>();
    if (file != null) {
      given.putAll(Sources.file(file));
    }
    given.putAll(Sources.environment(environment));
    given.putAll(flags);
    return of(given, environment);
  }

  private static Stream<String> ownHosts(Map<String, String> given) {
    return Stream.concat(
        Stream.of(HOST.get(given)),
        Stream.of(ADVERTISE, ADVERTISE_PEERS, ADVERTISE_KAFKA)
            .flatMap(setting -> setting.find(given).stream())
            .map(Advertised::host));
  }
}
