package dev.gyre.system.process;

import com.github.dockerjava.api.DockerClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.testcontainers.containers.BindMode;
import org.testcontainers.lifecycle.Startables;

/**
 * ZooKeeper and three brokers as containers, with a network for each kind of link. The test's JVM
 * reaches them through the engine's bridges, and reads their directories through bind mounts.
 */
final class ContainerCluster implements Deployment, AutoCloseable {
  enum Link {
    ZOOKEEPER,
    PEERS,
    CLIENTS
  }

  private static final int ZOOKEEPER_HOST = 0;

  private final Path directory;
  private final Map<Link, Subnet> subnets = new EnumMap<>(Link.class);
  private final Map<Integer, GyreContainer> hosts = new TreeMap<>();

  ContainerCluster(Path directory) {
    this.directory = directory;
  }

  /** Gives every broker the options. Whatever has started when this fails is left to close. */
  void start(String options) throws IOException {
    for (Link link : Link.values()) {
      subnets.put(link, new Subnet());
      // A network is created on first use, and until then its range would be offered again.
      subnets.get(link).network().getId();
    }
    add(ZOOKEEPER_HOST, "zookeeper", "", List.of()).start();
    for (int id : ids()) {
      String own =
          "--id %d --zookeeper %s --advertise %s --set advertise-peers=%s "
              .formatted(id, zooKeeper(), address(id), subnets.get(Link.PEERS).address(id));
      add(id, "broker", own + options, List.of(Link.PEERS, Link.CLIENTS));
    }
    Startables.deepStart(hosts.values()).join();
  }

  /** Runs the action while the broker lacks one kind of link. */
  void whileCut(int id, Link link, Runnable action) {
    String container = hosts.get(id).getContainerId();
    subnets.get(link).unplug(container);
    try {
      action.run();
    } finally {
      subnets.get(link).plug(container, id);
    }
  }

  /** Kills the broker, starts the same container again, and waits until it is ready. */
  void killAndRestart(int id) {
    GyreContainer broker = hosts.get(id);
    long starts = readyLines(broker);
    DockerClient docker = broker.getDockerClient();
    docker.killContainerCmd(broker.getContainerId()).exec();
    Patience.await("the end of broker " + id).until(() -> !broker.isRunning());
    docker.startContainerCmd(broker.getContainerId()).exec();
    Patience.await("the start of broker " + id).until(() -> readyLines(broker) > starts);
  }

  /** The command line of process 1 in the broker's container. */
  String firstProcess(int id) throws IOException, InterruptedException {
    String print = "mapfile -d '' words </proc/1/cmdline; echo \"${words[*]}\"";
    return hosts.get(id).execInContainer("bash", "-c", print).getStdout();
  }

  @Override
  public List<Integer> ids() {
    return List.of(1, 2, 3);
  }

  @Override
  public String address(int id) {
    return subnets.get(Link.CLIENTS).address(id) + ":7400";
  }

  @Override
  public Path data(int id) {
    return directory.resolve("host-" + id);
  }

  @Override
  public String zooKeeper() {
    return subnets.get(Link.ZOOKEEPER).address(ZOOKEEPER_HOST) + ":2181";
  }

  /** Leaves each server's log beside its directory. */
  @Override
  public void close() throws IOException {
    try {
      for (var host : hosts.entrySet()) {
        Files.writeString(Path.of(data(host.getKey()) + ".log"), host.getValue().getLogs());
      }
    } finally {
      hosts.values().forEach(GyreContainer::stop);
      subnets.values().forEach(Subnet::close);
    }
  }

  private GyreContainer add(int host, String command, String options, List<Link> moreLinks)
      throws IOException {
    Path data = Files.createDirectory(data(host));
    // Files that root wrote could not be read or removed afterwards.
    String owner = Files.getAttribute(data, "unix:uid").toString();
    Subnet first = subnets.get(Link.ZOOKEEPER);
    GyreContainer container =
        new GyreContainer(command, options) {
          @Override
          protected void containerIsCreated(String id) {
            moreLinks.forEach(link -> subnets.get(link).plug(id, host));
          }
        };
    hosts.put(host, container);
    return container
        .withNetwork(first.network())
        .withCreateContainerCmdModifier(
            create -> create.withIpv4Address(first.address(host)).withUser(owner))
        .withFileSystemBind(data.toString(), "/data", BindMode.READ_WRITE)
        .withEnv("GYRE_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
  }

  private static long readyLines(GyreContainer server) {
    return server.getLogs().lines().filter(line -> line.startsWith("ready")).count();
  }
}
