package dev.gyre.broker.contract;

import static dev.gyre.broker.contract.Nodes.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.CatalogNode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What brokers and the controller expect of a freshly founded cluster's ZooKeeper. */
abstract class ZooKeeperContract {
  private static final BindingNode RUN = Nodes.binding(1, new UUID(1, 1), 1);
  private static final PartitionNode PARTITION = Nodes.partition(0, RUN);

  /** One session. */
  interface Client {
    boolean commit(Write... writes);

    ClusterState refresh();

    void onChange(Runnable listener);

    void end();
  }

  private Client one;
  private Client other;

  abstract Client connect();

  @BeforeEach
  void connectTwo() {
    one = connect();
    other = connect();
  }

  @AfterEach
  void endBoth() {
    one.end();
    other.end();
  }

  @Test
  void aRefreshShowsEveryEarlierCommitAndEachReplacementRaisesTheVersion() {
    assertThat(one.commit(RUN.create())).isTrue();
    long generation = -1;
    for (int version = 0; version < 20; version++) {
      ClusterState state = other.refresh();
      Stored<BindingNode> stored = state.bindings().get(1);
      assertThat(stored).isEqualTo(new Stored<>(RUN, version));
      assertThat(state.generation()).isGreaterThan(generation);
      generation = state.generation();
      assertThat(one.commit(stored.replace(RUN))).isTrue();
    }
    assertThat(other.refresh().generation()).isEqualTo(other.refresh().generation());
  }

  @Test
  void oneConflictUndoesTheWholeTransaction() {
    var stale = new Stored<>(RUN, 0);
    var absent = new Stored<>(Nodes.binding(2, new UUID(2, 2), 2), 0);
    assertThat(one.commit(RUN.create(), TOPIC.create(), PARTITION.create())).isTrue();
    assertThat(one.commit(stale.replace(RUN))).isTrue();
    ClusterState before = one.refresh();
    Write sound = before.catalog().replace(new CatalogNode(1, 2));

    for (Write conflict :
        List.of(
            stale.replace(RUN),
            stale.check(),
            stale.delete(),
            RUN.create(),
            absent.replace(absent.node()),
            absent.check(),
            absent.delete(),
            new Stored<>(TOPIC, 0).delete(),
            sound)) {
      assertThat(other.commit(sound, conflict)).as("%s", conflict).isFalse();
      assertThat(one.refresh())
          .usingRecursiveComparison()
          .ignoringFields("generation")
          .isEqualTo(before);
    }
    assertThat(other.commit(sound)).isTrue();
  }

  @Test
  void aCheckLeavesTheVersionAlone() {
    assertThat(one.commit(one.refresh().controller().check(), RUN.create())).isTrue();
    assertThat(other.refresh().controller().version()).isZero();
  }

  @Test
  void aTransactionOfChecksAloneIsNoNews() {
    ClusterState before = other.refresh();
    assertThat(one.commit(before.controller().check())).isTrue();
    assertThat(other.refresh().generation()).isEqualTo(before.generation());
  }

  @Test
  void aPartitionLivesInsideItsTopicAndStartsAgainAtVersionZero() {
    var first = new Stored<>(PARTITION, 0);
    assertThat(one.commit(PARTITION.create())).isFalse();
    assertThat(one.commit(TOPIC.create(), PARTITION.create(), first.replace(PARTITION))).isTrue();
    assertThat(one.commit(new Stored<>(PARTITION, 1).delete(), new Stored<>(TOPIC, 0).delete()))
        .isTrue();
    assertThat(other.refresh().topics()).isEmpty();
    assertThat(one.commit(TOPIC.create(), PARTITION.create())).isTrue();
    assertThat(other.refresh().partitionsOf(TOPIC)).containsExactly(first);
  }

  @Test
  void anOversizedTransactionIsRefused() {
    var writes = new Write[Session.MAX_WRITES + 1];
    Arrays.fill(writes, one.refresh().ring().check());
    assertThatThrownBy(() -> one.commit(writes)).isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aRegistrationEndsWithItsSessionWhichCanWriteNothingMore() {
    register(one, RUN, RUN.create());
    assertThat(other.refresh().isAlive(1, RUN.incarnation())).isTrue();
    one.end();
    assertThatThrownBy(() -> one.commit(TOPIC.create())).isInstanceOf(RuntimeException.class);
    ClusterState after = other.refresh();
    assertThat(after.alive()).isEmpty();
    assertThat(after.bindings()).containsOnlyKeys(1);
    assertThat(after.topics()).isEmpty();
  }

  @Test
  void aCommitAndTheEndOfARegistrationEachWakeWatchers() {
    var woken = new AtomicBoolean();
    other.refresh();
    other.onChange(() -> woken.set(true));
    register(one, RUN, RUN.create());
    await().atMost(Duration.ofSeconds(60)).untilTrue(woken);
    other.refresh();
    woken.set(false);
    one.end();
    await().atMost(Duration.ofSeconds(60)).untilTrue(woken);
  }

  @Test
  void aRestartSupersedesARunWhoseSessionStillLasts() {
    register(one, RUN, RUN.create());
    Stored<BindingNode> old = one.refresh().bindings().get(1);
    BindingNode next = Nodes.binding(1, new UUID(1, 2), 1).after(RUN, null);
    register(other, next, old.replace(next));

    assertThat(one.refresh().isAlive(1, RUN.incarnation())).isFalse();
    assertThat(one.commit(old.check(), TOPIC.create())).isFalse();
    one.end();
    assertThat(other.refresh().isAlive(1, next.incarnation())).isTrue();
  }

  @Test
  void aRunWithTwoSessionsSeesTheRegistrationOfTheOneThatReads() {
    register(one, RUN, RUN.create());
    register(other, RUN, new Stored<>(RUN, 0).check());
    for (Client client : List.of(one, other)) {
      ClusterState state = client.refresh();
      assertThat(state.alive().get(1).session()).isEqualTo(state.session());
    }
  }

  private static void register(Client client, BindingNode run, Write binding) {
    assertThat(client.commit(binding, Nodes.registration(run, client.refresh().session()).create()))
        .isTrue();
  }
}
