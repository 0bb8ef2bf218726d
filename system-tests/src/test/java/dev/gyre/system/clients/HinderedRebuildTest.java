package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.recovery.Rebuild;
import dev.gyre.broker.recovery.Report;
import dev.gyre.client.Admin;
import dev.gyre.zookeeper.Rewrite;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.Stamp;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A rebuild that lacks a directory, is cut short, or meets a state that has gone its own way. */
@Tag("long")
class HinderedRebuildTest extends RebuildRig {

  @Test
  void withADirectoryMissingOnlyWhatItAloneMayHaveHadStaysOffline() throws Exception {
    String safe = cluster.newTopic(3);
    String single = cluster.newUnreplicatedTopic(3);
    String pair = cluster.newTopic(3, 2, Map.of());
    cluster.fill(pair, 300);
    cluster.fill(safe, 300);
    cluster.fill(single, 300);
    cluster.stopBrokers();
    cluster.restartZooKeeper(FileOps::deleteTree);

    assertThat(recover("--yes", cluster.data(1), cluster.data(2)).exits(1).err())
        .contains("--without 3");
    Ran rebuilt = recover("--yes", "--without=3", cluster.data(1), cluster.data(2)).exits(0);
    assertThat(rebuilt.out()).containsPattern(single + "/\\d +0 +3").doesNotContain(safe + "/");
    assertThat(rebuilt.err()).contains("Broker 3 is missing", "users or rights");
    startBrokers(1, 2);
    LocalCluster.assertOnceAndInOrder(cluster.readAll(safe), 300);

    assertThat(rebuilt.out()).as("one of two replicas can acknowledge alone").contains(pair + "/");
    cluster.admin().recover(pair, List.of());
    LocalCluster.assertOnceAndInOrder(cluster.readAll(pair), 300);

    // It is found after all, and a second rebuild loses nothing.
    cluster.stopBrokers();
    recover("--yes", cluster.data(1), cluster.data(2), cluster.data(3)).exits(0);
    startBrokers(1, 2, 3);
    LocalCluster.assertOnceAndInOrder(cluster.readAll(single), 300);
  }

  @Test
  void noBrokerStartsOnARebuildFromReportsThatItHasOutrun() throws Exception {
    String topic = cluster.newTopic(1);
    cluster.stopBrokers();
    Object[] old =
        IntStream.rangeClosed(1, 3).mapToObj(id -> root.resolve(id + ".report")).toArray();
    for (int id = 1; id <= 3; id++) {
      Ran.gyre("recover", "--export", old[id - 1], cluster.data(id)).exits(0);
    }
    startBrokers(1, 2, 3);
    cluster.fill(topic, 100);
    cluster.stopBrokers();
    cluster.restartZooKeeper(FileOps::deleteTree);

    recover(with("--yes", old)).exits(0);
    assertThatThrownBy(() -> cluster.start(1)).hasMessageContaining("lacks changes");

    recover("--yes", cluster.data(1), cluster.data(2), cluster.data(3)).exits(0);
    startBrokers(1, 2, 3);
    LocalCluster.assertOnceAndInOrder(cluster.readAll(topic), 100);
  }

  @Test
  void noBrokerStartsOnARebuildThatWasCutShortAndASecondRunFinishesIt() throws Exception {
    String topic = cluster.newTopic(2);
    cluster.fill(topic, 100);
    cluster.newUnreplicatedTopic(600);
    cluster.stopBrokers();
    Object[] sources = {cluster.data(1), cluster.data(2), cluster.data(3)};
    var reports = new ArrayList<Report>();
    for (Object source : sources) {
      reports.add(Report.read((Path) source));
    }
    // After the mark, in the middle of the nodes, and before the mark is cleared.
    for (int transactions = 1; transactions <= 3; transactions++) {
      cluster.restartZooKeeper(FileOps::deleteTree);
      var left = new AtomicInteger(transactions);
      try (Session session = cluster.openSession()) {
        Rewrite rewrite = Rewrite.begin(session);
        var plan = new Rebuild(rewrite.found(), reports, Set.of());
        assertThatThrownBy(
                () -> plan.store(rewrite, () -> Objects.checkIndex(0, left.decrementAndGet())))
            .isInstanceOf(IndexOutOfBoundsException.class);
      }
      assertThatThrownBy(() -> cluster.start(1)).hasMessageContaining("half rebuilt");
      assertThat(recover("--yes", "--without=2,3", sources[0]).exits(1).err())
          .contains("cut short");
      assertThat(recover(with("--yes", sources)).exits(0).err())
          .contains("Every partition will be led");
      assertThat(cluster.inZooKeeper().partitionCount()).isEqualTo(602);
    }
    startBrokers(1, 2, 3);
    LocalCluster.assertOnceAndInOrder(cluster.readAll(topic), 100);
  }

  @Test
  void aBackupThatHasGoneOnByItselfIsStillRefusedAndIsNotOverwrittenWhileItLives()
      throws Exception {
    cluster.stopBrokers();
    cluster.restartZooKeeper(live -> Trees.copy(live, root.resolve("backup")));
    startBrokers(1, 2);
    cluster.admin().createTopic("ours", 1, 2, Map.of());
    cluster.fill("ours", 10);
    eventually().until(cluster::inZooKeeper, state -> state.keptBy(1).equals(state.stamp()));
    cluster.stopBrokers();
    Stamp reached = cluster.inZooKeeper().stamp();
    cluster.restartZooKeeper(live -> Trees.replace(live, root.resolve("backup")));
    // A new broker knows no better.
    cluster.start(4);
    try (Admin admin = Admin.connect(cluster.broker(4).address().toString())) {
      for (int i = 0; i <= reached.changes(); i++) {
        admin.alterSettings(Map.of("default-partitions", "" + (100 + i)));
      }
    }

    assertThatThrownBy(() -> cluster.start(1)).hasMessageContaining("lacks changes");
    Object[] sources = {cluster.data(1), cluster.data(2), cluster.data(3), "--without=4"};
    assertThat(recover(with("--yes", sources)).exits(1).err()).contains("Broker 4 is registered");
    cluster.stopBrokers();
    assertThat(recover(with("--yes", sources)).exits(0).err()).contains("two ways", "/settings");
    startBrokers(1, 2, 3);
    LocalCluster.assertOnceAndInOrder(cluster.readAll("ours"), 10);
  }
}
