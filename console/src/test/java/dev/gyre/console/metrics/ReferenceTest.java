package dev.gyre.console.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.TopicPartition;
import dev.gyre.console.Scrape;
import dev.gyre.console.ServedCluster;
import dev.gyre.testsupport.SecuredFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the reference page and the alert rules to what a real broker shows. */
class ReferenceTest {
  private static final Path PAGE = Path.of("..", "docs", "monitoring.md");
  private static final Path RULES = Path.of("..", "conf", "alerts.yml");
  private static final Pattern TABLE = Pattern.compile("(?m)^\\| Metric \\|.*\\n(\\|.*\\n)*");
  private static final Pattern SELECTOR =
      Pattern.compile("\\b(gyre_[a-z_]*[a-z])\\b(?:\\{(\\w+)!?=(\"\\w+\")})?");

  private static Scrape scrape;

  @BeforeAll
  static void scrapeABrokerThatHasEverything(@TempDir Path root) throws IOException {
    try (var cluster = new ServedCluster(root, 1, new SecuredFiles(root))) {
      cluster.admin().createTopic("t", 1, 1, Map.of());
      cluster.admin().seekGroup("g", Map.of(new TopicPartition("t", 0), 0L));
      scrape = cluster.http(1).as("admin", SecuredFiles.ADMIN_PASSWORD).scrapeWithLag();
    }
  }

  @Test
  void aBrokerShowsJustTheListedMetrics() {
    assertThat(scrape.text().lines())
        .filteredOn(line -> line.startsWith("# TYPE gyre_") && !line.endsWith("_max gauge"))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(Metric.values())
                .map(metric -> "# TYPE " + metric.fullName() + " " + Metric.text(metric.type))
                .toList());
    assertThat(scrape.of("jvm_threads_live_threads")).isPositive();
    assertThat(scrape.of("gyre_tls_expiry_timestamp_seconds"))
        .isGreaterThan(Instant.now().getEpochSecond());
  }

  @Test
  void theReferenceIsCurrent() throws IOException {
    String table =
        "| Metric | Type | Labels | Meaning |\n|---|---|---|---|\n"
            + Stream.of(Metric.values()).map(ReferenceTest::row).collect(Collectors.joining());
    String page = Files.readString(PAGE);
    String current = TABLE.matcher(page).replaceFirst(table);
    Files.writeString(Path.of("target", "monitoring.md"), current);

    assertThat(page)
        .as("To update it: cp console/target/monitoring.md docs/")
        .contains(table)
        .isEqualTo(current);
  }

  @Test
  void theAlertRulesAndTheDocsSelectSeriesThatExist() throws IOException {
    for (Path file : List.of(RULES, PAGE)) {
      String text = TABLE.matcher(Files.readString(file)).replaceFirst("");
      List<MatchResult> selectors = SELECTOR.matcher(text).results().toList();

      assertThat(selectors).isNotEmpty();
      for (MatchResult selector : selectors) {
        String label = selector.group(2) == null ? "" : selector.group(2) + "=" + selector.group(3);
        assertThat(scrape.series().keySet())
            .as("%s in %s", selector.group(), file)
            .anyMatch(
                name -> name.split("\\{")[0].equals(selector.group(1)) && name.contains(label));
      }
    }
  }

  private static String row(Metric metric) {
    return "| `%s` | %s | %s | %s |\n"
        .formatted(
            metric.fullName(),
            Metric.text(metric.type),
            metric.labels.stream().map("`%s`"::formatted).collect(Collectors.joining(", ")),
            metric.help);
  }
}
