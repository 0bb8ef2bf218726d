package dev.gyre.broker.contract;

import dev.gyre.broker.simulation.FakeZooKeeper;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.Write;
import java.util.List;
import java.util.UUID;

class FakeZooKeeperTest extends ZooKeeperContract {
  private final FakeZooKeeper zooKeeper = new FakeZooKeeper(new UUID(0, 0));

  @Override
  Client connect() {
    long session = zooKeeper.openSession();
    return new Client() {
      @Override
      public boolean commit(Write... writes) {
        return zooKeeper.commit(session, List.of(writes));
      }

      @Override
      public ClusterState refresh() {
        return zooKeeper.state(session);
      }

      @Override
      public void onChange(Runnable listener) {
        zooKeeper.onChange(listener);
      }

      @Override
      public void end() {
        zooKeeper.endSession(session);
      }
    };
  }
}
