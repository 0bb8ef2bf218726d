package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.Broker;
import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.message.UserChange;
import dev.gyre.testsupport.SecuredFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Changes of users while a broker hears nothing from ZooKeeper. */
@Tag("long")
@Timeout(120)
class CutOffBrokerTest {
  @Test
  void itIsNamedAndFollowsOnceItHearsAgain(@TempDir Path root) throws Exception {
    try (var toZooKeeper = new Proxy();
        var tenants = new Tenants(root)) {
      Tenants.User user = tenants.newUser();
      toZooKeeper.forwardTo(Address.parseAll(tenants.cluster.zooKeeperAddress()).get(0).port());

      Broker third =
          tenants.cluster.start(
              3,
              new LocalDisk(),
              Map.of("zookeeper", toZooKeeper.address(), "session-timeout", "60s"));
      Deadline deadline = Deadline.after(Duration.ofSeconds(60));
      try (ClusterLink link = user.link();
          ClusterLink admin = tenants.new User("admin", SecuredFiles.ADMIN_PASSWORD).link()) {
        var closed = link.once(deadline, () -> link.connection(third.address())).closed();
        toZooKeeper.freeze();
        UserChange.Reply reply =
            admin.once(
                deadline,
                () ->
                    admin
                        .connection(tenants.cluster.broker(1).address())
                        .thenCompose(first -> first.request(new UserChange.Delete(user.name))));
        assertThat(reply.unconfirmed()).contains(3);
        assertThat(closed).isNotDone();
        toZooKeeper.thaw();
        assertThat(closed.join()).hasMessageContaining("has been deleted");
      }
    }
  }
}
