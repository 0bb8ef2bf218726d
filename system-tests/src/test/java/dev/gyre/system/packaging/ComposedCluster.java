package dev.gyre.system.packaging;

import static dev.gyre.system.process.Terminal.DISTRIBUTION;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.model.Bind;
import com.github.dockerjava.api.model.Capability;
import com.github.dockerjava.api.model.HostConfig;
import dev.gyre.system.process.GyreContainer;
import dev.gyre.system.process.Patience;
import dev.gyre.system.process.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.ImageFromDockerfile;
import org.testcontainers.lifecycle.Startables;
import org.yaml.snakeyaml.Yaml;

/**
 * The services of the shipped Compose file, on an image from the shipped Dockerfile. It needs no
 * Compose, and departs from the file in three ways: it publishes on free ports, its volumes have no
 * names, and it restarts nothing by itself.
 */
final class ComposedCluster implements AutoCloseable {
  private static final Pattern PUBLISHED_PORT = Pattern.compile("(127.0.0.1|localhost):(\\d+)");

  /** Reading fails on a key that is not listed here, so the test cannot fall behind the file. */
  private record Service(
      String image,
      String pullPolicy,
      String restart,
      String stopGracePeriod,
      boolean readOnly,
      List<String> tmpfs,
      List<Capability> capDrop,
      List<String> securityOpt,
      String[] entrypoint,
      String[] command,
      List<String> dependsOn,
      Map<String, String> environment,
      List<String> ports,
      List<String> volumes) {}

  private final DockerClient docker = DockerClientFactory.instance().client();
  private final Network network = Network.newNetwork();
  private final Map<Integer, Integer> ports = new HashMap<>();
  private final Map<String, GenericContainer<?>> containers = new TreeMap<>();
  private final Path directory;

  /** The directory stands for the one that the Compose file is in. */
  ComposedCluster(Path directory) {
    this.directory = directory;
  }

  /** Whatever has started when this fails is left to close. */
  void start() throws IOException {
    String image =
        new ImageFromDockerfile()
            .withFileFromPath(".", DISTRIBUTION)
            .withDockerfilePath("deploy/Dockerfile")
            .withBuildArg("BASE", GyreContainer.IMAGE)
            .get();
    Map<String, Service> services = readServices();
    services.forEach((name, service) -> containers.put(name, container(image, name, service)));
    services.forEach(
        (name, service) -> {
          if (service.dependsOn() != null) {
            containers
                .get(name)
                .dependsOn(service.dependsOn().stream().map(containers::get).toList());
          }
        });
    Startables.deepStart(containers.values()).join();
  }

  /** Where to find what the file publishes on this port. */
  String address(int published) {
    return "localhost:" + ports.get(published);
  }

  /** Sends a signal to the container's first process, and returns its exit code. */
  long end(String name, String signal) {
    GenericContainer<?> container = containers.get(name);
    docker.killContainerCmd(container.getContainerId()).withSignal(signal).exec();
    Patience.await("the end of " + name).until(() -> !container.isRunning());
    return container.getCurrentContainerInfo().getState().getExitCodeLong();
  }

  void restart(String name) {
    docker.startContainerCmd(containers.get(name).getContainerId()).exec();
  }

  String bash(String name, String line) throws IOException, InterruptedException {
    return containers.get(name).execInContainer("bash", "-c", line).getStdout();
  }

  /** By service, all that it has written. */
  Map<String, String> logs() {
    return containers.keySet().stream()
        .collect(toMap(name -> name, name -> containers.get(name).getLogs()));
  }

  /** Leaves each server's log in the directory. */
  @Override
  public void close() throws IOException {
    try (network) {
      Map<String, String> logs = logs();
      containers.values().forEach(GenericContainer::stop);
      for (var log : logs.entrySet()) {
        Files.writeString(directory.resolve(log.getKey() + ".log"), log.getValue());
      }
    }
  }

  private Map<String, Service> readServices() throws IOException {
    String text =
        PUBLISHED_PORT
            .matcher(Files.readString(DISTRIBUTION.resolve("deploy/compose.yaml")))
            .replaceAll(
                found ->
                    "$1:"
                        + ports.computeIfAbsent(
                            Integer.valueOf(found.group(2)), unused -> Ports.free()));
    Map<String, Map<String, Object>> file = new Yaml().load(text);
    var mapper = new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
    return file.get("services").entrySet().stream()
        .collect(toMap(Map.Entry::getKey, e -> mapper.convertValue(e.getValue(), Service.class)));
  }

  private GenericContainer<?> container(String image, String name, Service service) {
    GenericContainer<?> container = new GenericContainer<>(image);
    if (service.ports() != null) {
      container.setPortBindings(service.ports());
      container.withEnv(service.environment());
    }
    return container
        .withNetwork(network)
        .withNetworkAliases(name)
        .withCommand(service.command())
        // Six young JVMs share few cores.
        .withEnv("GYRE_JAVA_OPTS", "-XX:TieredStopAtLevel=1")
        .withCreateContainerCmdModifier(
            create -> {
              confine(create.getHostConfig(), service);
              if (service.entrypoint() != null) {
                create.withEntrypoint(service.entrypoint());
              }
            })
        .withStartupAttempts(3)
        .waitingFor(Wait.forLogMessage("(?s)ready.*", 1).withStartupTimeout(Patience.LIMIT));
  }

  private void confine(HostConfig host, Service service) {
    host.withReadonlyRootfs(service.readOnly())
        .withTmpFs(
            service.tmpfs().stream()
                .map(mount -> mount.split(":"))
                .collect(toMap(parts -> parts[0], parts -> parts[1])))
        .withCapDrop(service.capDrop().toArray(Capability[]::new))
        .withSecurityOpts(service.securityOpt())
        .withBinds(
            service.volumes().stream()
                .filter(volume -> volume.startsWith("./"))
                .map(volume -> Bind.parse(directory + volume.substring(1)))
                .toList());
  }
}
