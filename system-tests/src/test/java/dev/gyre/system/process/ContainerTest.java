package dev.gyre.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.Network;

class ContainerTest {
  @Test
  void recordsMakeARoundTripBetweenContainers() throws Exception {
    GyreContainer.assumeAnEngine();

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
              /gyre/bin/gyre topic create boxed --partitions 1 --replicas 1 >&2
              printf 'a:1\\nb:2\\na:3\\n' | /gyre/bin/gyre produce boxed --key-separator :
              /gyre/bin/gyre consume boxed --key-separator : --until-end
              """);

      assertThat(client.getExitCode()).as(client.getStderr()).isZero();
      assertThat(client.getStdout()).isEqualTo("a:1\nb:2\na:3\n");
    }
  }

  private static GyreContainer server(Network network, String command, String options) {
    return new GyreContainer(command, options).withNetwork(network).withNetworkAliases(command);
  }
}
