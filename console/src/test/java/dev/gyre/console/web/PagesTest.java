package dev.gyre.console.web;

import static dev.gyre.console.web.ConsoleCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Admin;
import dev.gyre.client.KeyOwner;
import dev.gyre.client.RebalancePlan;
import dev.gyre.producer.Outgoing;
import dev.gyre.ring.Member;
import dev.gyre.ring.Ring;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The pages of a cluster that stays as it is, in Chromium. */
@Tag("long")
class PagesTest {
  private static final String HOSTILE =
      "<img src=//example.invalid/x onerror=alert(1)><script>alert(2)</script>";

  @TempDir static Path root;
  static Browser browser;
  static ConsoleCluster cluster;
  static Admin admin;

  @BeforeAll
  static void start() throws Exception {
    browser = new Browser();
    cluster = ConsoleCluster.open(root, 3);
    admin = cluster.admin();
    admin.createTopic("orders", 12, 2, Map.of());
    admin.createTopic("odd", 1);
    admin.createTopic("clicks", 1, 2, Map.of("elastic", "true"));
    cluster.fill("orders", 300);
    cluster.fill("clicks", 120);
    admin.splitPartition("clicks", admin.splitPartition("clicks", 0).get(0));
    admin.seekGroup(HOSTILE, admin.startOffsets("orders", List.of()));
    try (var producer = cluster.producer()) {
      producer.send(
          Outgoing.of("odd", bytes(HOSTILE), bytes(HOSTILE + "\u202e"))
              .withHeader(HOSTILE, HOSTILE));
      producer.send("odd", new byte[] {0, -1}, new byte[900_000]);
      producer.send("odd", null, bytes("{\"id\":9007199254740993,\"tags\":[]}"));
    }
  }

  @AfterEach
  void nothingWentAmiss() throws Exception {
    browser.assertWellBehaved(cluster.url());
  }

  @AfterAll
  static void stop() throws Exception {
    try (var chromium = browser;
        var brokers = cluster) {
      browser = null;
    }
  }

  @Test
  void theRingIsDrawnAndCanBeWalkedByKeyboard() throws Exception {
    open("ring?only=orders");

    browser.awaitDots("[data-broker='2'] .vnodes", 256);
    browser.awaitDots(".leads", 12);
    browser.awaitDots(".follows", 12);
    browser.awaitText("#health", "Healthy");
    browser.screenshot("ring");
    browser.type("#ring", Keys.ARROW_RIGHT);
    browser.awaitText("figcaption", "orders/", "leader");
    browser.type("#ring", Keys.ENTER);
    browser.awaitText("h1", "orders");
    browser.awaitCount("#partitions tbody tr", 12);
  }

  @Test
  void aKeyIsFollowedToItsOwner() throws Exception {
    KeyOwner owner = admin.owner("orders", bytes(HOSTILE));
    open("ring?only=orders");

    browser.type("[name=key]", HOSTILE, Keys.ENTER);

    browser.awaitText("#questions", HOSTILE, "orders/" + owner.partition());
    browser.awaitText("#walk .owner", "" + owner.leader());
    browser.awaitText("#reason", "first", "clockwise");
    browser.screenshot("key");
  }

  @Test
  void addingAndDrainingArePreviewed() throws Exception {
    Ring before = admin.ring().toRing();
    RebalancePlan plan = admin.planJoin(new Member(4, "", 1));
    open("ring");

    browser.click("#ask-add");
    browser.click("#add button");
    browser.awaitText("#preview-summary", plan.moves().size() + " replicas to copy");
    browser.awaitDots("[data-broker='4'] .vnodes", 256);
    browser.awaitDots(".target", plan.moves().size());
    browser.awaitText("#shares", "new", "0 → ");
    browser.screenshot("preview");

    browser.click("#ask-drain");
    browser.click("#drain button");
    browser.awaitText("#questions", "The drain would leave 2 brokers running, and topic odd has 3");
    assertThat(admin.ring().toRing()).isEqualTo(before);
  }

  @Test
  void hostileRecordsAndNamesStayText() throws Exception {
    open("messages?topic=odd&from=oldest");
    browser.awaitCount(".summary", 3);
    browser.awaitText(".summary", "binary", "00 ff", "878.9KB", "null");

    browser.type("[data-key='0@0'] button", Keys.ENTER);
    browser.awaitText(".detail", HOSTILE + "‹U+202E›");
    browser.awaitText(".headers dt", HOSTILE);
    browser.awaitCount("main img, main script", 0);
    browser.screenshot("messages");
    browser.click("[data-key='0@1'] button");
    browser.awaitText(".detail", "This is the start of 878.9KB");
    browser.click("[data-key='0@2'] button");
    browser.awaitText(".detail", "\"id\": 9007199254740993,");

    browser.follow("Groups");
    browser.awaitText("#groups tbody", HOSTILE, "orders", "300");
    browser.follow(HOSTILE);
    browser.awaitText("h1", HOSTILE);
    browser.awaitCount("#places tbody tr", 12);
    browser.awaitCount("main img, main script", 0);
  }

  @Test
  void messagesArePagedAndOffsetsStayExact() {
    open("messages?topic=clicks&partition=0");
    browser.awaitText("tbody:first-of-type", "value-119");
    browser.follow("Older");
    browser.awaitText("tbody:first-of-type", "value-69");
    browser.follow("Newer");
    browser.awaitText("tbody:first-of-type", "value-119");

    browser.click("[name=from] [value=offset]");
    browser.type(
        "[name=at][inputmode]", Keys.chord(Keys.CONTROL, "a"), "9007199254740993", Keys.ENTER);
    browser.awaitText(".notice", "9007199254740993");
    assertThat(
            browser.run(
                "return import('./lib/format.js').then(it => it.whole('9007199254740993'))"))
        .isEqualTo("9,007,199,254,740,993");

    browser.click("[name=from] [value=time]");
    browser.awaitCount("[type=datetime-local]", 1);
    browser.run("document.querySelector('[name=at]').value = '2020-01-01T00:00:00'");
    browser.click("#search button");
    browser.awaitText("tbody:first-of-type", "value-0");
  }

  @Test
  void aTopicShowsItsSplits() throws Exception {
    open("topics");
    browser.awaitText("#topics tbody", "elastic", "300");
    browser.follow("clicks");

    browser.awaitCount(".lineage svg", 5);
    browser.awaitCount(".lineage .sealed", 2);
    browser.awaitText("#partitions", "sealed, goes on in 1 and 2");
    browser.screenshot("topic");
  }

  @Test
  void everyPageFitsANarrowWindowAndTheThemeSwitches() {
    browser.resize(380, 800);
    try {
      for (String page :
          List.of(
              "ring?add=4",
              "brokers",
              "topics",
              "topic?name=clicks",
              "groups",
              "messages?topic=odd")) {
        open(page);
        browser.awaitText("tbody", "3");
        assertThat(
                browser.run(
                    "const page = document.documentElement; return page.scrollWidth - page.clientWidth"))
            .as(page)
            .isEqualTo(0L);
      }
    } finally {
      browser.resize(1360, 1000);
    }
    String background = "return getComputedStyle(document.body).backgroundColor";
    Object first = browser.run(background);
    browser.click("#theme");
    assertThat(browser.run(background)).isNotEqualTo(first);
  }

  private static void open(String page) {
    browser.open(cluster.url() + "/#/" + page);
  }
}
