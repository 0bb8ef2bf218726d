package dev.gyre.kafka.wire;

import dev.gyre.broker.access.Services;
import dev.gyre.zookeeper.RegistrationNode;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The brokers that Kafka's clients can reach. */
public record Brokers(Services services) {
  /** One of them. */
  public record Node(int id, String host, int port, @Nullable String rack) {}

  /**
   * By id. One whose port refuses is left out before its session has expired, so that clients stop
   * trying it.
   */
  public Map<Integer, Node> live() {
    var nodes = new TreeMap<Integer, Node>();
    for (RegistrationNode broker : services.view().reachableBrokers()) {
      RegistrationNode.Endpoint kafka = broker.kafka();
      if (kafka != null) {
        int id = broker.member().id();
        String rack = broker.member().rack();
        nodes.put(id, new Node(id, kafka.host(), kafka.port(), rack.isEmpty() ? null : rack));
      }
    }
    return nodes;
  }

  /** Admin clients send their changes to the controller, and here any broker takes those. */
  public int controller() {
    return services.broker();
  }

  public String clusterId() {
    return Topics.idOf(services.view().clusterId()).toString();
  }
}
