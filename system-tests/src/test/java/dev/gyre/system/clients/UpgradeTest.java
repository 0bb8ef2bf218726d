package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gyre.zookeeper.BindingNode;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Three brokers go to the {@link NextVersion} one at a time, back, and there for good. */
@Tag("long")
@Timeout(600)
class UpgradeTest {
  private static final List<Integer> IDS = List.of(1, 2, 3);

  @TempDir Path root;
  private final Map<Integer, AutoCloseable> running = new HashMap<>();
  private LocalCluster cluster;
  private NextVersion next;
  private NumberedLoad load;

  @BeforeEach
  void start() throws Exception {
    next = new NextVersion(root.resolve("next"));
    cluster = new LocalCluster(root, Map.of("lag-timeout", "2s", "checkpoint-interval", "200ms"));
    IDS.forEach(id -> running.put(id, cluster.start(id)));
    load = new NumberedLoad(cluster.newTopic(3));
  }

  @AfterEach
  void stop() throws Exception {
    load.close();
    for (AutoCloseable broker : running.values()) {
      broker.close();
    }
    cluster.close();
    next.close();
  }

  @Test
  void anUpgradeRollsBackUntilTheFormatIsRaised() throws Exception {
    try (var producer = cluster.producer().deliveryTimeout(Duration.ofMinutes(8)).connect()) {
      load.start(producer, 1, 0);
      for (int id : IDS) {
        assertThat(setFormat(NextVersion.FORMAT).exits(2).err())
            .contains("broker 3 supports up to");
        restart(id, true);
      }
      assertThat(IDS).noneMatch(this::hasNewCheckpoint);
      for (int id : IDS) {
        restart(id, false);
      }

      restart(1, true);
      restart(2, true);
      running.get(3).close();
      assertThat(setFormat(NextVersion.FORMAT).exits(2).err())
          .as("one that is down counts")
          .contains("broker 3")
          .doesNotContain("broker 1");
      restart(3, true);
      setFormat(NextVersion.FORMAT).exits(0);
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> IDS.stream().allMatch(this::hasNewCheckpoint));
      assertThat(setFormat(NextVersion.FORMAT - 1).exits(2).err()).contains("cannot go back");

      running.get(1).close();
      Map<Path, String> before = Trees.fingerprint(cluster.data(1));
      assertThatThrownBy(() -> cluster.start(1)).hasMessageContaining("Run a newer Gyre");
      assertThat(Trees.fingerprint(cluster.data(1))).isEqualTo(before);
      assertThatThrownBy(() -> cluster.start(4))
          .hasMessageContaining("The cluster has format-version");
      assertThat(cluster.data(4).resolve("identity")).doesNotExist();
      assertThat(cluster.inZooKeeper().all(BindingNode.class)).hasSize(3);

      restart(1, true);
      load.verify(cluster);
    }
  }

  private void restart(int id, boolean upgraded) throws Exception {
    running.get(id).close();
    load.awaitProgress();
    running.put(id, upgraded ? next.start(cluster.settingsOf(id, Map.of())) : cluster.start(id));
    Ran.gyre("health", "--wait=2m", "--server", cluster.servers()).exits(0);
    load.awaitProgress();
  }

  private Ran setFormat(int version) {
    return Ran.gyre("config", "set", "format-version=" + version, "--server", cluster.servers());
  }

  private boolean hasNewCheckpoint(int id) {
    try (var in =
        new DataInputStream(Files.newInputStream(cluster.data(id).resolve("checkpoint")))) {
      return in.readInt() == NextVersion.CHECKPOINT_FORMAT;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
