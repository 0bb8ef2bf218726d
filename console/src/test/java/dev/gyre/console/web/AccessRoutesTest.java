package dev.gyre.console.web;

import static dev.gyre.console.web.Api.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.settings.SecuritySettings;
import dev.gyre.client.Admin;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.testsupport.SecuredFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Broker 1 is asked, and broker 2 leads half of every topic. */
class AccessRoutesTest {
  @TempDir static Path root;
  static ConsoleCluster cluster;

  @BeforeAll
  static void start() throws Exception {
    cluster = ConsoleCluster.secured(root, 2);
    for (String topic : List.of("orders", "salaries")) {
      cluster.admin().createTopic(topic, 2, 1, Map.of());
      cluster.fill(topic, 40);
      cluster.admin().seekGroup("of-" + topic, cluster.admin().startOffsets(topic, List.of()));
    }
    cluster.addUser("ann", Resource.topic("orders"), Resource.group("of-orders"));
    cluster.addUser("ops", Resource.CLUSTER);
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @Test
  void aUserSeesItsOwnTopicsAndGroupsOnEveryBrokerAndNoOthers() throws Exception {
    Api ann = cluster.api("ann");

    assertThat(ann.get("session").get("user").asText()).isEqualTo("ann");
    assertThat(ann.get("messages?topic=orders").get("messages")).hasSize(40);
    assertThat(ann.get("group-totals?name=of-orders").get("lag").asInt()).isEqualTo(40);
    for (String route : List.of("ring", "topics", "groups")) {
      assertThat(ann.get(route).toString()).contains("orders").doesNotContain("salaries");
    }
    for (String route :
        List.of(
            "topic?name=salaries",
            "topic?name=none",
            "owner?topic=salaries&key=k",
            "group?name=of-salaries",
            "messages?topic=salaries",
            "messages?topic=" + Groups.TOPIC,
            "message?topic=salaries&partition=0&offset=0",
            "preview?add=3")) {
      assertThat(ann.refusal(route)).as(route).startsWith("403").contains("User ann");
    }
    assertThat(ann.get("owner?topic=orders&key=k").get("clockwise")).hasSize(2);
  }

  @Test
  void seeingTheClusterShowsNoRecordAndNoKey() throws Exception {
    Api ops = cluster.api("ops");

    assertThat(column(ops.get("topics"), "/name")).containsExactly("orders", "salaries");
    assertThat(ops.get("preview?add=3").at("/after/members")).hasSize(3);
    assertThat(ops.get("topic?name=salaries").at("/traffic/keys")).isEmpty();
    for (int partition = 0; partition < 2; partition++) {
      assertThat(ops.refusal("messages?topic=salaries&partition=" + partition)).startsWith("403");
      assertThat(ops.refusal("message?topic=salaries&offset=0&partition=" + partition))
          .startsWith("403");
    }
  }

  @Test
  void aChangeOfRightsReachesAConsoleThatIsOpen() throws Exception {
    cluster.addUser("bob", Resource.topic("orders"));
    Api bob = cluster.api("bob");
    bob.get("topic?name=orders");

    cluster.admin().users().revoke("bob", Resource.topic("orders"), Right.READ);
    assertThat(bob.refusal("topic?name=orders")).startsWith("403");

    cluster.admin().users().delete("bob");
    assertThat(bob.refusal("topics")).startsWith("401");
    assertThat(bob.http().get("/main.js").statusCode()).isEqualTo(401);
  }

  @Test
  void actingForAUserTakesTheClustersSecret() {
    String as = SecuritySettings.BROKER_USER;

    assertThatThrownBy(() -> cluster.logIn(as + "ann", ConsoleCluster.PASSWORD))
        .hasMessageContaining("The user name or the password is wrong.");
    assertThatThrownBy(
            () -> {
              try (Admin nobody = cluster.logIn(as + "nobody", SecuredFiles.SECRET)) {
                nobody.listTopics();
              }
            })
        .hasMessageContaining("serves only those who have logged in");
  }
}
