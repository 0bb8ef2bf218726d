package dev.gyre.system.process;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.model.ContainerNetwork;
import com.github.dockerjava.api.model.Network.Ipam;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.Network;

/** A container network that leads nowhere else, and on which each host has a fixed address. */
final class Subnet implements AutoCloseable {
  private final DockerClient docker = DockerClientFactory.instance().client();
  private final String range = freeRange();
  private final Network network =
      Network.builder()
          .createNetworkCmdModifier(
              create ->
                  create
                      .withInternal(true)
                      .withIpam(new Ipam().withConfig(new Ipam.Config().withSubnet(range))))
          .build();

  Network network() {
    return network;
  }

  /** The lowest addresses are left to the engine. */
  String address(int host) {
    return range.substring(0, range.lastIndexOf('.') + 1) + (10 + host);
  }

  void plug(String container, int host) {
    var fixed = new ContainerNetwork.Ipam().withIpv4Address(address(host));
    docker
        .connectToNetworkCmd()
        .withNetworkId(network.getId())
        .withContainerId(container)
        .withContainerNetwork(new ContainerNetwork().withIpamConfig(fixed))
        .exec();
  }

  /** Like pulling a cable: packets vanish, and no connection is closed or reset. */
  void unplug(String container) {
    docker
        .disconnectFromNetworkCmd()
        .withNetworkId(network.getId())
        .withContainerId(container)
        .exec();
  }

  @Override
  public void close() {
    network.close();
  }

  /** The engine fixes addresses only in a range that it was given, so it is asked for one first. */
  private String freeRange() {
    try (var probe = Network.newNetwork()) {
      Ipam chosen = docker.inspectNetworkCmd().withNetworkId(probe.getId()).exec().getIpam();
      return chosen.getConfig().get(0).getSubnet();
    }
  }
}
