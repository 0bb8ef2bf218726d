package dev.gyre.console.web;

import static dev.gyre.console.web.Api.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gyre.client.Admin;
import dev.gyre.protocol.message.RingChange;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChangingClusterTest {
  @Test
  void thePreviewOfABrokerIsWhatItGetsAndItsLossIsNamed(@TempDir Path root) throws Exception {
    try (var cluster = ConsoleCluster.open(root, 2)) {
      Admin admin = cluster.admin();
      Api api = cluster.api();
      admin.createTopic("orders", 12, 1, Map.of());
      cluster.fill("orders", 200);
      JsonNode preview = api.get("preview?add=3&weight=2");

      cluster.start(3, Map.of("weight", "2"));
      admin.rebalance(RingChange.NONE);
      await().atMost(Duration.ofMinutes(1)).until(() -> admin.rebalanceStatus().isDone());

      List<String> gained = column(preview.at("/copies/moves/first"), "/partition");
      assertThat(gained).hasSize(6);
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () -> {
                JsonNode ring = api.get("ring");
                assertThat(ring.get("vnodes")).isEqualTo(preview.get("vnodes"));
                assertThat(gained).allMatch(id -> ring.at("/topics/0/leaders/" + id).asInt() == 3);
              });

      cluster.served().stop(3);

      assertThat(column(api.get("health").at("/problems/first"), "/partition")).isEqualTo(gained);
      assertThat(api.get("topic-totals?name=orders").get("unwell").asInt()).isEqualTo(6);
      assertThat(api.refusal("messages?topic=orders&partition=" + gained.get(0)))
          .startsWith("503 Cannot read orders/" + gained.get(0));
      JsonNode rest = api.get("messages?topic=orders");
      assertThat(rest.at("/notes/0").asText()).startsWith("This leaves out 6 partitions");
      assertThat(rest.get("messages")).isNotEmpty();
    }
  }

  @Test
  void aBrokerThatClientsCannotReachFromHereIsAskedWherePeersAre(@TempDir Path root)
      throws Exception {
    try (var deaf = new Socket();
        var cluster = ConsoleCluster.open(root, 1)) {
      deaf.bind(new InetSocketAddress("127.0.0.1", 0));
      cluster.start(
          2,
          Map.of("advertise", "127.0.0.1:" + deaf.getLocalPort(), "advertise-peers", "127.0.0.1"));
      cluster.admin().createTopic("orders", 2);
      Api api = cluster.api();

      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(
                          column(
                              api.get("topic?name=orders").at("/topic/partitions"), "/endOffset"))
                      .containsExactly("0", "0"));
      assertThat(column(api.get("ring").at("/topics/0/leaders"), "")).contains("2");
    }
  }
}
