package dev.gyre.system.clients;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import java.time.Duration;
import dev.gyre.broker.disk.LocalDisk;
import java.util.Map;
import java.nio.file.Path;
import dev.gyre.testsupport.SecuredFiles;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import dev.gyre.protocol.message.UserChange;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Admin;
import dev.gyre.broker.Broker;

/** Changes of users while a broker hears nothing from ZooKeeper. */
@Tag("long")
@Timeout(120)
class CutOffBrokerTest {
  @Test
  void itIsNamedAndFollowsOnceItHearsAgain(@TempDir Path root) throws Exception {
    try (var toZooKeeper = new Proxy();
        var tenants = new Tenants(root)) {
      Tenants.User user = tenants.newUser();
      toZooKeeper.forwardTo(tenants.cluster.zooKeeperPort());
      
      Broker third =
          tenants.cluster.start(
              3, new LocalDisk(), Map.of("zookeeper", toZooKeeper.address(), "session-timeout", "60s"));
      Deadline deadline = Deadline.after(Duration.ofSeconds(60));
      try (ClusterLink link = user.link(); ClusterLink admin = tenants.new User("admin", SecuredFiles.ADMIN_PASSWORD).link()) {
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
