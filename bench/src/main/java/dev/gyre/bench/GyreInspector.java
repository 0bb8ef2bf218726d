package dev.gyre.bench;

import dev.gyre.client.Admin;
import dev.gyre.client.Health;

/** Gyre moves leaders back by itself. */
final class GyreInspector implements Inspector {
  private final Admin admin;

  GyreInspector(String servers) {
    admin = Admin.connect(servers);
  }

  @Override
  public int controller() {
    return admin.health().controller();
  }

  @Override
  public boolean isWhole() {
    Health health = admin.health();
    return health.isHealthy()
        && health.brokers().contains(health.controller())
        && admin.listTopics().stream()
            .flatMap(topic -> admin.describeTopic(topic.name()).partitions().stream())
            .allMatch(partition -> partition.leader() == partition.replicas().get(0));
  }

  @Override
  public void close() {
    admin.close();
  }
}
