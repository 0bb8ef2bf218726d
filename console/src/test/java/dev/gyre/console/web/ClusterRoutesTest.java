package dev.gyre.console.web;

import static dev.gyre.console.web.Api.column;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gyre.client.Admin;
import dev.gyre.client.KeyOwner;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.ring.PartitionId;
import dev.gyre.ring.Ring;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterRoutesTest {
  @TempDir static Path root;
  static ConsoleCluster cluster;
  static Admin admin;
  static Api api;

  @BeforeAll
  static void start() throws Exception {
    cluster = ConsoleCluster.open(root, 3);
    admin = cluster.admin();
    api = cluster.api();
    admin.createTopic("orders", 12, 1, Map.of());
    cluster.fill("orders", 200);
    admin.seekGroup("billing", admin.startOffsets("orders", List.of()));
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @Test
  void servesItsFilesAndNoOtherResource() throws Exception {
    assertThat(api.http().get("/").body()).contains("<title>Gyre</title>");
    assertThat(api.http().get("/").headers().firstValue("content-security-policy").orElseThrow())
        .contains("default-src 'none'", "require-trusted-types-for 'script'")
        .doesNotContain("unsafe");
    assertThat(api.http().get("/lib/dom.js").headers().firstValue("content-type").orElseThrow())
        .startsWith("text/javascript");
    for (String path :
        List.of("/Assets.class", "/lib", "/lib/", "/lib/%2e%2e/main.js", "/none.js")) {
      assertThat(api.http().get(path).statusCode()).as(path).isEqualTo(404);
    }
  }

  @Test
  void theRingHasEveryVnodeAndPartition() throws Exception {
    JsonNode ring = api.get("ring");

    assertThat(column(ring.at("/vnodes/brokers"), "")).filteredOn("2"::equals).hasSize(256);
    assertThat(column(ring.get("topics"), "/name")).containsExactly(Groups.TOPIC, "orders");
    assertThat(column(ring.at("/topics/1/leaders"), ""))
        .isEqualTo(
            admin.describeTopic("orders").partitions().stream()
                .map(one -> "" + one.leader())
                .toList());
    assertThat(ring.at("/topics/1/positions/5").floatValue())
        .isEqualTo((float) Ring.position(new PartitionId("orders", 5)));
  }

  @Test
  void aKeyHasAReasonExactlyWhenItsOwnerIsNotTheFirstClockwise() throws Exception {
    var differs = new HashSet<Boolean>();
    for (int i = 0; i < 23; i++) {
      KeyOwner expected = admin.owner("orders", ConsoleCluster.bytes("key-" + i));
      JsonNode trace = api.get("owner?topic=orders&key=key-" + i);

      assertThat(trace.get("partition").asInt()).isEqualTo(expected.partition());
      assertThat(trace.get("leader").asInt()).isEqualTo(expected.leader());
      assertThat(trace.at("/walk/0/broker").asInt()).isEqualTo(expected.clockwise().get(0));
      assertThat(trace.get("reason").isNull())
          .isEqualTo(expected.leader() == expected.clockwise().get(0));
      differs.add(trace.get("reason").isNull());
    }
    assertThat(differs).hasSize(2);
    assertThat(api.get("owner?topic=orders&hex=ff00").get("partition").asInt())
        .isEqualTo(admin.owner("orders", new byte[] {-1, 0}).partition());
  }

  @Test
  void topicsAndGroupsHaveTheirTotals() throws Exception {
    assertThat(column(api.get("topics"), "/name")).containsExactly("orders");
    assertThat(api.get("topic-totals?name=orders").get("offsets").textValue()).isEqualTo("200");
    assertThat(api.get("topic?name=orders").at("/traffic/partitions")).hasSize(12);
    assertThat(column(api.get("groups"), "/name")).containsExactly("billing");
    assertThat(api.get("group-totals?name=billing").get("lag").textValue()).isEqualTo("200");
  }

  @Test
  void previewsChangeNothing() throws Exception {
    RingInfo before = admin.ring();

    JsonNode drain = api.get("preview?drain=2");
    api.get("preview?add=9&weight=2&rack=east");

    assertThat(column(drain.at("/after/members"), "/id")).containsExactly("1", "3");
    assertThat(column(drain.at("/copies/flows"), "/from")).containsOnly("2");
    assertThat(drain.at("/copies/bytes").asLong()).isPositive();
    assertThat(admin.ring().toRing()).isEqualTo(before.toRing());
    assertThat(api.get("moves").at("/copies/summary").asText()).isEqualTo("Nothing to move.");
  }

  @Test
  void badRequestsAreRefusedWithTheReason() throws Exception {
    assertThat(api.refusal("topic")).startsWith("400 The request needs name.");
    assertThat(api.refusal("topic?name=none")).startsWith("404 There is no topic none.");
    assertThat(api.refusal("group?name=none")).startsWith("404 There is no group none.");
    assertThat(api.refusal("group?name=")).startsWith("400");
    assertThat(api.refusal("owner?topic=orders&hex=f")).startsWith("400").contains("valid hex");
    assertThat(api.refusal("preview")).startsWith("400 A preview needs either");
    assertThat(api.refusal("preview?add=2")).startsWith("400 There is a broker 2 already.");
    assertThat(api.refusal("preview?add=7&weight=NaN"))
        .startsWith("400 Broker 7 cannot have weight");
    assertThat(api.refusal("preview?drain=7")).startsWith("400 There is no broker 7");
  }
}
