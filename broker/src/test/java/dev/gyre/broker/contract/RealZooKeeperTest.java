package dev.gyre.broker.contract;

import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.StateMirror;
import dev.gyre.zookeeper.Write;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;

class RealZooKeeperTest extends ZooKeeperContract {
  @RegisterExtension static final SharedZooKeeper ZOOKEEPER = new SharedZooKeeper();

  private final String address = ZOOKEEPER.freshAddress();

  @Override
  Client connect() {
    Session session = Session.open(address, SharedZooKeeper.SESSION);
    StateMirror mirror = StateMirror.open(session, null);
    return new Client() {
      @Override
      public boolean commit(Write... writes) {
        return session.commit(List.of(writes));
      }

      @Override
      public ClusterState refresh() {
        return mirror.refresh();
      }

      @Override
      public void onChange(Runnable listener) {
        mirror.onChange(listener);
      }

      @Override
      public void end() {
        session.close();
      }
    };
  }
}
