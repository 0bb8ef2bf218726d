package dev.gyre.console.web;

import static dev.gyre.console.web.ConsoleCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Admin;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.protocol.message.RingChange;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** Pages that stay open in Chromium while their cluster changes. */
@Tag("long")
class LivePagesTest {
  @TempDir Path root;

  @Test
  void aMoveIsSeenFromStartToEndAndSoIsALoss() throws Exception {
    try (var browser = new Browser();
        var cluster = ConsoleCluster.open(root, 1)) {
      Admin admin = cluster.admin();
      admin.createTopic("orders", 4);
      try (var producer = cluster.producer()) {
        IntStream.range(0, 400)
            .forEach(i -> producer.send("orders", bytes("key-" + i), new byte[100_000]));
      }
      cluster.start(2, Map.of());
      String url = cluster.url();
      browser.open(url);
      browser.awaitDots("[data-broker='1'] .leads", 4);
      browser.type("[name=key]", "half-typed");

      admin.rebalance(RingChange.NONE, "1KB");
      browser.awaitText("#moves", "2 replicas to copy", "1KB/s");
      browser.awaitDots("[data-broker='2'] .target", 2);
      browser.awaitCount(".chord", 1);
      browser.awaitCount("#copies tbody tr", 2);

      admin.rebalance(RingChange.NONE, "unlimited");
      browser.awaitText("#moves", "Nothing to move.");
      browser.awaitDots("[data-broker='2'] .leads", 2);
      assertThat(browser.run("return document.activeElement.value")).isEqualTo("half-typed");

      cluster.served().stop(2);
      browser.awaitText("#shares", "down");
      browser.awaitDots(".leaderless", 2);
      browser.awaitText("#health", "2 partitions unwell");
      browser.click("#health");
      browser.awaitCount("#problems tbody tr", 2);

      cluster.served().stop(1);
      browser.awaitText("#health", "No answer");
      browser.awaitText(".notice", "does not answer", "This is how it was at");
      browser.assertWellBehaved(url);
    }
  }

  @Test
  void tenThousandPartitionsMakeASmallDocument() throws Exception {
    try (var browser = new Browser();
        var cluster = ConsoleCluster.open(root, 2)) {
      cluster.admin().createTopic("wide", 10_000, 1, Map.of());
      String elements = "return document.querySelectorAll('*').length";

      browser.open(cluster.url() + "/#/ring?add=3");
      browser.awaitDots(".leads", 10_000);
      browser.awaitText("#copies", "2,000 of the 3,33");
      assertThat((Long) browser.run(elements)).isLessThan(1_000);
      browser.screenshot("wide");

      browser.open(cluster.url() + "/#/topic?name=wide");
      browser.awaitText("#partitions", "1–25 of 10,000");
      assertThat((Long) browser.run(elements)).isLessThan(1_000);
      browser.type("#partitions input", "9876", Keys.TAB);
      browser.awaitCount("#partitions tbody tr", 1);
      browser.assertWellBehaved(cluster.url());
    }
  }

  @Test
  void aUserSeesWhatTheRightsAllowUntilTheyAreTaken() throws Exception {
    try (var browser = new Browser();
        var cluster = ConsoleCluster.secured(root, 1)) {
      cluster.admin().createTopic("orders", 2);
      cluster.admin().createTopic("salaries", 3);
      cluster.fill("orders", 5);
      cluster.addUser("ann", Resource.topic("orders"));

      browser.open(cluster.url().replace("//", "//ann:" + ConsoleCluster.PASSWORD + "@"));
      browser.awaitText("#session", "ann");
      browser.awaitDots(".leads", 2);
      browser.click("#ask-add");
      browser.click("#add button");
      browser.awaitText("#questions", "User ann lacks the read right to the cluster.");
      browser.follow("Topics");
      browser.awaitCount("#topics tbody tr", 1);
      browser.click("#topics td:last-child a");
      browser.awaitCount(".summary", 5);
      browser.follow("Topics");
      browser.follow("orders");
      browser.awaitCount("#partitions", 1);

      cluster.admin().users().revoke("ann", Resource.topic("orders"), Right.READ);
      browser.awaitText(".notice", "User ann has no right to topic");
      browser.awaitCount("#partitions", 0);
      browser.assertWellBehaved(cluster.url());
    }
  }

  @Test
  void messagesAreShownWithoutZooKeeperAndItsLossIsSaid() throws Exception {
    try (var browser = new Browser();
        var cluster = ConsoleCluster.open(root, 1)) {
      cluster.admin().createTopic("orders", 2);
      cluster.fill("orders", 5);

      cluster.served().stopZooKeeper();
      browser.open(cluster.url() + "/#/messages?topic=orders");

      browser.awaitText(".notice", "cannot reach ZooKeeper");
      browser.awaitText("#health", "No controller");
      browser.awaitCount(".summary", 5);
    }
  }
}
