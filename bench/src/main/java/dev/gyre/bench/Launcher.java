package dev.gyre.bench;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.Uuid;

/** Starts a system's servers and its worker, on free loopback ports. */
final class Launcher {
  /** For both workers. The heap holds Kafka's largest buffer, and is touched before any round. */
  static final List<String> CLIENT_OPTIONS =
      List.of("-Xms2g", "-Xmx2g", "-XX:+UseParallelGC", "-XX:+AlwaysPreTouch");

  /** What bin/gyre also avoids: chatty logs, and pauses that write counters to a busy disk. */
  private static final List<String> QUIET =
      List.of("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-XX:+PerfDisableSharedMem");

  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  final Setup setup;
  private final Workspace workspace;
  private final String gyre;
  private final Path kafkaJars;
  private final List<String> moreGyreOptions;

  Launcher(
      Setup setup, Workspace workspace, Path root, Path kafkaJars, List<String> moreGyreOptions) {
    this.setup = setup;
    this.workspace = workspace;
    this.gyre = root.resolve("bin/gyre").toString();
    this.kafkaJars = kafkaJars;
    this.moreGyreOptions = moreGyreOptions;
  }

  Contender start(Side side) throws IOException {
    Cluster cluster = startServers(side);
    List<String> options = new ArrayList<>(CLIENT_OPTIONS);
    options.addAll(side == Side.GYRE ? moreGyreOptions : List.of());
    // Standard output carries the answers.
    options.addAll(List.of("-Xlog:disable", "-Xlog:all=warning:stderr"));
    Child worker =
        workspace.startPiped(
            side.name().toLowerCase(Locale.ROOT) + "-client",
            java(
                options,
                System.getProperty("java.class.path"),
                Worker.class.getName(),
                (setup == Setup.KAFKA_CLIENTS ? Side.KAFKA : side).name(),
                cluster.addresses));
    return new Contender(cluster, worker);
  }

  Cluster startServers(Side side) throws IOException {
    List<Integer> ports = freePorts(2 * setup.brokers);
    List<Integer> brokers = ports.subList(0, setup.brokers);
    List<Integer> control = ports.subList(setup.brokers, ports.size());
    return side == Side.GYRE ? startGyre(brokers, control.get(0)) : startKafka(brokers, control);
  }

  /** A call of bin/gyre. */
  ProcessBuilder gyre(String... arguments) {
    var builder = new ProcessBuilder(gyre);
    builder.command().addAll(List.of(arguments));
    builder
        .environment()
        .merge("GYRE_JAVA_OPTS", String.join(" ", moreGyreOptions), (a, b) -> a + " " + b);
    return builder;
  }

  /**
   * A call of bin/gyre that runs another class, and so with the JVM options of the command that the
   * first argument names. A class name after those options becomes the main class.
   */
  ProcessBuilder inPlaceOfGyre(Class<?> main, String... arguments) {
    ProcessBuilder builder = gyre(arguments);
    builder.environment().merge("GYRE_JAVA_OPTS", " " + main.getName(), String::concat);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    return builder;
  }

  private Cluster startGyre(List<Integer> ports, int zooKeeperPort) throws IOException {
    Child zooKeeper = gyreServer("gyre-zookeeper", "zookeeper", zooKeeperPort);
    awaitReadyLine(zooKeeper);
    var starter =
        new Cluster.Starter() {
          @Override
          public Child start(int id) throws IOException {
            int port = id <= ports.size() ? ports.get(id - 1) : 0;
            boolean forKafka = setup == Setup.KAFKA_CLIENTS;
            return gyreServer(
                "gyre-broker-" + id,
                "broker",
                forKafka ? 0 : port,
                "--id=" + id,
                "--kafka-port=" + (forKafka ? port : 0),
                "--zookeeper=" + address(zooKeeperPort));
          }

          @Override
          public void awaitReady(int id, Child broker) throws IOException {
            awaitReadyLine(broker);
          }
        };
    return new Cluster(addresses(ports), starter, List.of(zooKeeper));
  }

  private Child gyreServer(String name, String command, int port, String... more)
      throws IOException {
    ProcessBuilder builder = gyre(command, "--data=" + name, "--port=" + port);
    builder.command().addAll(List.of(more));
    return workspace.start(name, builder);
  }

  private static void awaitReadyLine(Child server) throws IOException {
    server.await(
        "being ready", () -> server.output().lines().anyMatch(line -> line.startsWith("ready")));
  }

  private Cluster startKafka(List<Integer> ports, List<Integer> controllerPorts)
      throws IOException {
    String jars = kafkaJars + "/*";
    String cluster = "--cluster-id=" + Uuid.randomUuid();
    List<String> files = new ArrayList<>();
    List<Child> formatters = new ArrayList<>();
    for (int id = 1; id <= ports.size(); id++) {
      Path file = workspace.newFile("kafka-" + id + ".properties");
      Files.writeString(
          file, KafkaServer.properties(setup, id, addresses(ports), addresses(controllerPorts)));
      files.add(file.toString());
      ProcessBuilder format =
          java(
              List.of("-XX:TieredStopAtLevel=1"),
              jars,
              "kafka.tools.StorageTool",
              "format",
              cluster,
              "--config=" + file);
      formatters.add(workspace.start("kafka-format-" + id, format));
    }
    for (Child formatter : formatters) {
      formatter.finish();
    }
    var starter =
        new Cluster.Starter() {
          @Override
          public Child start(int id) throws IOException {
            return workspace.start(
                "kafka-broker-" + id,
                java(KafkaServer.JVM_OPTIONS, jars, "kafka.Kafka", files.get(id - 1)));
          }

          @Override
          public void awaitReady(int id, Child broker) throws IOException {
            broker.await("listening", () -> listens(ports.get(id - 1)));
          }
        };
    return new Cluster(addresses(ports), starter, List.of());
  }

  private static ProcessBuilder java(List<String> options, String classPath, String... arguments) {
    List<String> command = new ArrayList<>(List.of(Workspace.jdk("java"), "-cp", classPath));
    command.addAll(options);
    command.addAll(QUIET);
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }

  private static boolean listens(int port) throws IOException {
    try (var socket = new Socket(LOOPBACK, port)) {
      return socket.isConnected();
    } catch (ConnectException e) {
      return false;
    }
  }

  private static List<Integer> freePorts(int count) throws IOException {
    // They are held together, so that they differ.
    List<ServerSocket> held = new ArrayList<>();
    try {
      while (held.size() < count) {
        held.add(new ServerSocket(0, 1, LOOPBACK));
      }
      return held.stream().map(ServerSocket::getLocalPort).toList();
    } finally {
      for (ServerSocket socket : held) {
        socket.close();
      }
    }
  }

  private static List<String> addresses(List<Integer> ports) {
    return ports.stream().map(Launcher::address).toList();
  }

  private static String address(int port) {
    return LOOPBACK.getHostAddress() + ":" + port;
  }
}
