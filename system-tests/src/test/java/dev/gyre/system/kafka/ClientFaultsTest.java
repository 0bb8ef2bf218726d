package dev.gyre.system.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.system.clients.MoveWatch;
import dev.gyre.system.process.Child;
import dev.gyre.system.process.Patience;
import dev.gyre.system.process.Roles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Every client at once, each with a topic and a group of its own, while brokers come and go. */
class ClientFaultsTest extends ListenerTest {
  private static final int STEP = 5;

  private final AtomicInteger fed = new AtomicInteger();
  private final List<Flow> flows = new ArrayList<>();

  private record Flow(Client client, String topic, Child producer, List<Child> members) {
    void assertRunning() {
      assertThat(List.of(producer, newest())).allMatch(child -> child.process().isAlive(), "alive");
    }

    List<String> read() {
      return members.stream().flatMap(member -> member.out().lines()).toList();
    }

    Child newest() {
      return members.get(members.size() - 1);
    }
  }

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void nothingIsLostOrRepeatedThroughKillsMovesAndHandovers() throws Exception {
    Stream.of(Client.values()).forEach(client -> client.require(terminal));
    for (Client client : Client.values()) {
      String topic = newTopic();
      flows.add(
          new Flow(
              client,
              topic,
              client.produce(terminal, kafka.servers(), topic, "lz4"),
              new CopyOnWriteArrayList<>(
                  List.of(client.consume(terminal, kafka.servers(), topic)))));
    }

    var feeder = Executors.newSingleThreadScheduledExecutor();
    try {
      feeder.scheduleWithFixedDelay(this::feed, 0, 50, TimeUnit.MILLISECONDS);
      awaitFlow("the start");
      killEachBroker();
      moveToANewBroker();
      replaceEachMember();
    } finally {
      feeder.shutdown();
    }
    assertThat(feeder.awaitTermination(1, TimeUnit.MINUTES)).isTrue();

    verify();
  }

  private void feed() {
    List<String> values = values(fed.get(), fed.get() + STEP);
    flows.forEach(flow -> Client.feed(flow.producer, values));
    fed.addAndGet(STEP);
  }

  /** So every partition loses its leader, and every group its coordinator. */
  private void killEachBroker() {
    try (var roles = new Roles(cluster, flows.get(0).topic)) {
      for (int broker : cluster.ids()) {
        cluster.kill(broker);
        roles.awaitReplaced(broker);
        awaitFlow("the kill of broker " + broker);
        cluster.start(broker);
        Patience.await("whole in-sync sets").until(() -> admin.health().isHealthy());
      }
    }
  }

  private void moveToANewBroker() {
    var watch = new MoveWatch(admin, cluster::data);
    admin.alterSettings(Map.of("settle-time", "0s"));
    cluster.add(List.of(4));
    watch.await(status -> status.isDone() && status.ring().members().size() == 4);
    awaitFlow("the join");
    admin.rebalance(MoveWatch.drain(1));
    watch.await(status -> status.ring().drained().contains(1));
    awaitFlow("the drain");
  }

  private void replaceEachMember() {
    flows.forEach(
        flow -> flow.members.add(flow.client.consume(terminal, kafka.servers(), flow.topic)));
    for (Flow flow : flows) {
      Patience.await("a share for the second member of " + flow.client)
          .failFast(flow::assertRunning)
          .until(() -> !flow.newest().out().isEmpty());
      // On a signal, kcat drops the record that it is polling for, and yet commits it.
      if (flow.client != Client.KCAT) {
        Client.stop(flow.members.get(0));
      }
    }
    awaitFlow("the handover");
  }

  /** Waits for records that are not sent yet, and enough of them to touch every partition. */
  private void awaitFlow(String event) {
    int next = fed.get();
    List<String> wanted = values(next, next + 50);
    for (Flow flow : flows) {
      Patience.await(flow.client + " after " + event)
          .failFast(flow::assertRunning)
          .until(() -> new HashSet<>(flow.read()).containsAll(wanted));
    }
  }

  private void verify() throws IOException {
    List<String> sent = values(0, fed.get()).stream().sorted().toList();
    var softly = new SoftAssertions();
    for (Flow flow : flows) {
      flow.producer.endInput().succeeds();
      List<String> stored = storedValues(flow.topic).stream().sorted().toList();
      softly
          .assertThat(flow.client.isIdempotent() ? stored : stored.stream().distinct().toList())
          .as("what %s stored", flow.client)
          .isEqualTo(sent);
      Patience.await("the last records of " + flow.client)
          .until(() -> flow.read().size() >= stored.size());
      softly
          .assertThat(flow.read().stream().sorted().toList())
          .as("what %s read", flow.client)
          .isEqualTo(stored);
    }
    softly.assertAll();
  }
}
