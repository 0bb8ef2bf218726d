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

  /** Those of kafka-server-start.sh and kafka-run-class.sh. */
  private static final List<String> KAFKA_OPTIONS =
      List.of(
          "-Xms1G",
          "-Xmx1G",
          "-XX:+UseG1GC",
          "-XX:MaxGCPauseMillis=20",
          "-XX:InitiatingHeapOccupancyPercent=35",
          "-XX:+ExplicitGCInvokesConcurrent",
          "-XX:MaxInlineLevel=15");

  /** The last two make a deleted topic go at once, and not a minute later in Gyre's round. */
  private static final String KAFKA_SETTINGS =
      """
      process.roles=broker,controller
      node.id=1
      listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
      advertised.listeners=PLAINTEXT://%1$s
      controller.listener.names=CONTROLLER
      controller.quorum.voters=1@%2$s
      log.dirs=kafka
      auto.create.topics.enable=false
      message.max.bytes=16777216
      socket.send.buffer.bytes=-1
      socket.receive.buffer.bytes=-1
      log.initial.task.delay.ms=0
      log.segment.delete.delay.ms=50
      """;

  /** What bin/gyre also avoids: chatty logs, and pauses that write counters to a busy disk. */
  private static final List<String> QUIET =
      List.of("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-XX:+PerfDisableSharedMem");

  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final Workspace workspace;
  private final String gyre;
  private final Path kafkaJars;
  private final List<String> moreGyreOptions;

  Launcher(Workspace workspace, Path root, Path kafkaJars, List<String> moreGyreOptions) {
    this.workspace = workspace;
    this.gyre = root.resolve("bin/gyre").toString();
    this.kafkaJars = kafkaJars;
    this.moreGyreOptions = moreGyreOptions;
  }

  Contender start(Side side) throws IOException {
    // Both ports are held together, so that they differ.
    int port;
    int controlPort;
    try (ServerSocket first = reserve();
        ServerSocket second = reserve()) {
      port = first.getLocalPort();
      controlPort = second.getLocalPort();
    }
    List<Child> servers =
        side == Side.GYRE ? startGyre(port, controlPort) : startKafka(port, controlPort);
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
                side.name(),
                address(port)));
    return new Contender(servers, worker);
  }

  private List<Child> startGyre(int port, int zooKeeperPort) throws IOException {
    Child zooKeeper = gyreServer("zookeeper", zooKeeperPort);
    Child broker = gyreServer("broker", port, "--id", "1", "--zookeeper", address(zooKeeperPort));
    return List.of(broker, zooKeeper);
  }

  private Child gyreServer(String command, int port, String... more) throws IOException {
    String name = "gyre-" + command;
    var builder = new ProcessBuilder(gyre, command, "--data", name, "--port", String.valueOf(port));
    builder.command().addAll(List.of(more));
    builder
        .environment()
        .merge("GYRE_JAVA_OPTS", String.join(" ", moreGyreOptions), (a, b) -> a + " " + b);
    Child server = workspace.start(name, builder);
    server.await(
        "being ready", () -> server.output().lines().anyMatch(line -> line.startsWith("ready")));
    return server;
  }

  private List<Child> startKafka(int port, int controllerPort) throws IOException {
    Path file = workspace.newFile("kafka.properties");
    Files.writeString(file, KAFKA_SETTINGS.formatted(address(port), address(controllerPort)));
    String settings = file.toString();
    String jars = kafkaJars + "/*";
    String cluster = Uuid.randomUuid().toString();
    ProcessBuilder format =
        java(List.of(), jars, "kafka.tools.StorageTool", "format", "-t", cluster, "-c", settings);
    workspace.start("kafka-format", format).finish();
    Child broker =
        workspace.start("kafka-broker", java(KAFKA_OPTIONS, jars, "kafka.Kafka", settings));
    broker.await("listening", () -> listens(port));
    return List.of(broker);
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

  private static ServerSocket reserve() throws IOException {
    return new ServerSocket(0, 1, LOOPBACK);
  }

  private static String address(int port) {
    return LOOPBACK.getHostAddress() + ":" + port;
  }
}
