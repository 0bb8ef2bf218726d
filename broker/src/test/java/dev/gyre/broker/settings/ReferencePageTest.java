package dev.gyre.broker.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Generates the reference page from the settings, and checks that the one in docs is the same. */
class ReferencePageTest {
  private static final Path PAGE = Path.of("..", "docs", "settings.md");
  private static final Path GENERATED = Path.of("target", "settings.md");

  private static final String TEMPLATE =
      """
      # Settings

      <!-- Generated from dev.gyre.broker.settings by ReferencePageTest. -->

      Sizes take `B`, `KB`, `MB`, `GB` or `TB`, where a KB is 1,024 bytes. Durations take `ms`, `s`, `m`, `h` or
      `d`. An unknown key or a value out of range is an error.

      ## Broker

      A broker reads these when it starts. Each comes from the first of these places that has it:

      1. A flag: `gyre broker --set journal-size=2GB`.
      2. A variable: `GYRE_CFG_JOURNAL_SIZE=2GB`.
      3. The UTF-8 file named by `--config`, with one `journal-size = 2GB` a line. A `#` at the start of a line or
         after a space begins a comment.
      4. The default.

      %s
      ## Cluster

      These are kept in ZooKeeper. `gyre config set KEY=VALUE` changes them while the cluster runs.

      %s
      ## Topic

      Give these to `gyre topic create` or `gyre topic alter` as `--set KEY=VALUE`.

      %s""";

  @Test
  void theReferencePageIsCurrent() throws IOException {
    String page = TEMPLATE.formatted(table(Scope.BROKER), table(Scope.CLUSTER), table(Scope.TOPIC));
    Files.writeString(GENERATED, page);
    assertThat(PAGE)
        .as("To update it: cp broker/target/settings.md docs/")
        .content()
        .isEqualToNormalizingNewlines(page);
  }

  private static String table(Scope scope) {
    return "| Setting | Default | Takes | Meaning |\n|---|---|---|---|\n"
        + scope.settings().stream().map(ReferencePageTest::row).collect(Collectors.joining());
  }

  private static String row(Setting<?> setting) {
    String shown =
        setting.defaultText().filter(text -> !text.isEmpty()).map("`%s`"::formatted).orElse("none");
    return "| `%s` | %s | %s | %s |\n"
        .formatted(setting.name(), shown, setting.accepts(), setting.description());
  }
}
