package dev.gyre.system.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.utility.MountableFile;

class ContainerTest {
  /** Any image with Java 17 or later and bash. */
  private static final String IMAGE =
      System.getenv().getOrDefault("GYRE_TEST_IMAGE", "eclipse-temurin:17-jre");

  @Test
  void recordsMakeARoundTripBetweenContainers() throws Exception {
    assumeTrue(
        DockerClientFactory.instance().isDockerAvailable(),
        "There is no container engine. Start Docker, or set DOCKER_HOST.");

    try (var network = Network.newNetwork();
        var zooKeeper = server(network, "zookeeper", "");
        var broker =
            server(network, "broker", "--id 1 --zookeeper zookeeper:2181 --advertise broker")) {
      zooKeeper.start();
      broker.start();

      // The client runs beside ZooKeeper, so that it has to use the broker's advertised name.
      ExecResult client =
          zooKeeper.execInContainer(
              "bash",
              "-ec",
              """
              export GYRE_SERVER=broker:7400
              /gyre/bin/gyre topic create boxed --partitions 1 >&2
              printf 'a:1\\nb:2\\na:3\\n' | /gyre/bin/gyre produce boxed --key-separator :
              /gyre/bin/gyre consume boxed --key-separator : --until-end
              """);

      assertThat(client.getExitCode()).as(client.getStderr()).isZero();
      assertThat(client.getStdout()).isEqualTo("a:1\nb:2\na:3\n");
    }
  }

  private static GenericContainer<?> server(Network network, String command, String options) {
    String line = "/gyre/bin/gyre %s --data /data --host 0.0.0.0 %s".formatted(command, options);
    return new GenericContainer<>(IMAGE)
        .withNetwork(network)
        .withNetworkAliases(command)
        .withCopyFileToContainer(MountableFile.forHostPath(Terminal.DISTRIBUTION, 0755), "/gyre")
        .withCommand(line.strip().split(" "))
        .waitingFor(Wait.forLogMessage("(?s)ready.*", 1).withStartupTimeout(Duration.ofMinutes(2)));
  }
}
