package dev.gyre.console.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.client.TopicPartition;
import dev.gyre.client.UserAdmin;
import dev.gyre.console.Scrape;
import dev.gyre.console.ServedCluster;
import dev.gyre.console.Visitor;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.testsupport.Authority;
import dev.gyre.testsupport.SecuredFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecuredPortTest {
  private static final String PASSWORD = "pass:wörd of some length";
  private static final String REFUSED = "gyre_refused_logins_total";

  @TempDir static Path root;
  private static SecuredFiles files;
  private static ServedCluster cluster;
  private static UserAdmin users;
  private static Visitor stranger;
  private static Visitor admin;

  @BeforeAll
  static void start() throws IOException {
    files = new SecuredFiles(root);
    cluster = new ServedCluster(root, 1, files);
    users = cluster.admin().users();
    stranger = cluster.http(1);
    admin = stranger.as("admin", SecuredFiles.ADMIN_PASSWORD);
    for (String name : List.of("shop", "payroll")) {
      cluster.admin().createTopic(name, 1, 1, Map.of());
      cluster.fill(name, 5);
    }
    for (String group : List.of("shop-readers", "payroll-readers")) {
      cluster
          .admin()
          .seekGroup(
              group,
              Map.of(new TopicPartition("shop", 0), 1L, new TopicPartition("payroll", 0), 2L));
    }
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void onlyTheProbesNeedNoLoginAndAllNeedsTls() {
    assertThat(cluster.url(1)).startsWith("https://");
    assertThat(stranger.says("/live")).isEqualTo("200 live");
    assertThat(stranger.says("/ready")).isEqualTo("200 ready");
    assertThat(List.of("/", "/health", "/metrics", "/no-such-page"))
        .allMatch(path -> stranger.status(path) == 401);
    assertThat(stranger.get("/").headers().firstValue("www-authenticate").orElseThrow())
        .startsWith("Basic");
    assertThat(admin.status("/health")).isEqualTo(200);
    assertThat(Visitor.plain(cluster.url(1).replace("https", "http")).says("/live"))
        .startsWith("400")
        .contains("https://");
  }

  @Test
  void aWrongPasswordAndAnUnknownUserAreRefusedAlikeAndCounted() {
    long before = admin.scrape().of(REFUSED);

    assertThat(stranger.as("admin", "wrong").says("/metrics"))
        .startsWith("401")
        .isEqualTo(stranger.as("nobody", "wrong").says("/metrics"))
        .isEqualTo(stranger.as("admin", "").says("/metrics"))
        .isEqualTo(stranger.as("(broker)", SecuredFiles.SECRET).says("/metrics"));
    assertThat(admin.scrape().of(REFUSED)).isEqualTo(before + 4);
    assertThat(List.of("Bearer abc", "Basic", "Basic a", "Basic YWRtaW4=", "Basic !!"))
        .allMatch(text -> new Visitor(cluster.url(1), stranger.client(), text).status("/") == 401);
  }

  @Test
  void aRememberedPasswordEndsWithItsChangeOrItsUser() {
    users.create("kim", PASSWORD);
    assertThat(stranger.as("kim", PASSWORD).status("/health")).isEqualTo(200);
    assertThat(stranger.status("/health")).as("on the same connection").isEqualTo(401);

    users.setPassword("kim", PASSWORD + "2");
    assertThat(stranger.as("kim", PASSWORD).status("/no-such-page")).isEqualTo(401);
    assertThat(stranger.as("kim", PASSWORD + "2").status("/no-such-page")).isEqualTo(404);

    users.delete("kim");
    assertThat(stranger.as("kim", PASSWORD + "2").status("/no-such-page")).isEqualTo(401);
  }

  @Test
  void aCertificateLogsInIfItsAuthorityAndItsUserAreKnown() throws IOException {
    Authority authority = files.authority();
    var foreign = new Authority(Files.createDirectory(root.resolve("foreign")));
    Visitor scraper = Visitor.secured(cluster.url(1), authority, authority.issue("scraper"));
    assertThat(scraper.status("/metrics")).isEqualTo(401);

    users.createWithoutPassword("scraper");
    users.grant("scraper", Resource.CLUSTER, Right.READ);

    assertThat(scraper.scrape().of("gyre_topic_received_records_total{topic=\"payroll\"}"))
        .isEqualTo(5);
    assertThat(Visitor.secured(cluster.url(1), authority, authority.issue("admin")).status("/"))
        .isEqualTo(401);
    assertThatThrownBy(() -> Visitor.secured(cluster.url(1), foreign, null).get("/live"))
        .hasCauseInstanceOf(SSLHandshakeException.class);
  }

  @Test
  void aUserSeesOnlyItsOwnTopicsAndGroups() throws IOException {
    users.create("shop", PASSWORD);
    Visitor shop = stranger.as("shop", PASSWORD);
    assertThat(shop.scrape().series().keySet()).allMatch(name -> name.contains("omitted"));

    users.grant("shop", Resource.topic("shop"), Right.READ);
    users.grant("shop", Resource.groupPrefix("shop-"), Right.READ);
    Scrape seen = shop.scrapeWithLag();

    assertThat(seen.of("gyre_topic_received_records_total{topic=\"shop\"}")).isEqualTo(5);
    assertThat(seen.of("gyre_group_lag_records{group=\"shop-readers\",topic=\"shop\"}"))
        .isEqualTo(4);
    assertThat(seen.text()).doesNotContain("payroll", "jvm_", "gyre_cluster", "gyre_received");
    assertThat(shop.json("/health", 200).get("topics").asInt()).isEqualTo(1);
    assertThat(admin.json("/health", 200).get("topics").asInt()).isEqualTo(2);
  }
}
