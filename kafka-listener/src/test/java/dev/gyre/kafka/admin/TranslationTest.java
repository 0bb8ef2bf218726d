package dev.gyre.kafka.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.cluster.TopicSetup;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.protocol.GyreException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.junit.jupiter.api.Test;

class TranslationTest {
  private static final String POLICY = "cleanup.policy";

  @Test
  void retentionIsInertUnderCompactAloneInEitherOrder() {
    TopicSetup retentionFirst =
        set(set(TopicSetup.NONE, "retention.ms", "5000"), POLICY, "compact");
    TopicSetup policyFirst = set(set(TopicSetup.NONE, POLICY, "compact"), "retention.ms", "5000");

    assertThat(retentionFirst).isEqualTo(policyFirst);
    assertThat(policyFirst.settings()).isEqualTo(Map.of("compact", "true"));
    assertThat(Translation.overrides(policyFirst)).containsEntry("retention.ms", "5000");
    assertThat(
            Change.alter(policyFirst, List.of(new Change(POLICY, OpType.APPEND, "delete")))
                .settings())
        .isEqualTo(Map.of("compact", "true", "retention", "5s"));
  }

  @Test
  void aRoundedValueIsDescribedAsItWasSet() {
    TopicSetup setup = set(TopicSetup.NONE, "retention.ms", " 10 ");

    assertThat(setup.settings()).isEqualTo(Map.of("retention", "1s"));
    assertThat(Translation.overrides(setup)).isEqualTo(Map.of("retention.ms", "10"));
  }

  @Test
  void aChangeThroughGyreShows() {
    TopicSetup inert = set(set(TopicSetup.NONE, POLICY, "compact"), "retention.bytes", "5000");

    assertThat(Translation.overrides(throughGyre(inert, "retention", "2h")))
        .isEqualTo(Map.of(POLICY, "compact,delete", "retention.ms", "7200000"));
    assertThat(Translation.overrides(throughGyre(inert, "compact", "false")))
        .isEqualTo(Map.of(POLICY, "delete"));
  }

  @Test
  void replacingEverythingLeavesWhatOnlyGyreHas() {
    TopicSetup setup =
        throughGyre(set(TopicSetup.NONE, "retention.ms", "5000"), "durability", "replicated");

    assertThat(Change.replace(setup, List.of(Change.set("segment.ms", "50"))))
        .isEqualTo(new TopicSetup(Map.of("durability", "replicated"), Map.of("segment.ms", "50")));
  }

  @Test
  void whatCannotBeHonouredIsRefusedByName() {
    Map.of(
            "message.timestamp.type", "LogAppendTime",
            "compression.type", "gzip",
            "unclean.leader.election.enable", "true",
            "min.compaction.lag.ms", "1",
            "max.message.bytes", "100000000",
            "retention.ms", "-2",
            "segment.ms", "soon",
            "cleanup.policy", "shred",
            "durability", "disk")
        .forEach(
            (name, value) ->
                assertThatThrownBy(() -> set(TopicSetup.NONE, name, value))
                    .isInstanceOf(GyreException.class)
                    .hasMessageContaining(name));
  }

  @Test
  void everyDescribedDefaultCanBeSetAndChangesNothing() {
    List<Change> all =
        Described.topic(TopicSetup.NONE, 3).stream()
            .map(config -> Change.set(config.name(), config.value()))
            .toList();

    assertThat(TopicSettings.of(Change.replace(TopicSetup.NONE, all).settings()))
        .isEqualTo(TopicSettings.of(Map.of("min-in-sync", "2")));
  }

  /**
   * The model is what a Kafka broker would hold. After a change through Gyre, it is what is
   * described.
   */
  @Property(tries = 200, seed = "6")
  void noAlterationsMakeGyreDeleteWhatKafkaWouldKeep(@ForAll long seed) {
    var random = new Random(seed);
    TopicSetup setup = TopicSetup.NONE;
    Map<String, String> kafka = new HashMap<>();
    for (int step = 0; step < 12; step++) {
      String name =
          pick(random, POLICY, POLICY, "retention.ms", "retention.bytes", "delete.retention.ms");
      String value =
          name.equals(POLICY)
              ? pick(random, "compact", "delete", "compact,delete", "delete,compact", "")
              : pick(
                  random,
                  name.startsWith("delete") ? "1" : "-1",
                  "0",
                  "999",
                  "1001",
                  "86400000",
                  "3000000000001");
      switch (random.nextInt(6)) {
        case 0 -> {
          setup = Change.alter(setup, List.of(new Change(name, OpType.DELETE, null)));
          kafka.remove(name);
        }
        case 1 -> {
          setup = Change.replace(setup, List.of(Change.set(name, value)));
          kafka = new HashMap<>(Map.of(name, value));
        }
        case 2 -> {
          String[] own =
              pick(
                      random,
                      "compact=true",
                      "compact=false",
                      "retention=1d",
                      "retention=forever",
                      "retention-size=1KB",
                      "retention-size=unlimited")
                  .split("=", 2);
          setup = throughGyre(setup, own[0], own[1]);
          kafka = Translation.overrides(setup);
        }
        default -> {
          setup = set(setup, name, value);
          kafka.put(name, value);
        }
      }
      assertThat(Translation.overrides(setup)).isEqualTo(kafka);
      assertKeepsAsMuch(TopicSettings.of(setup.settings()).upkeep(), kafka);
      assertThat(TopicSettings.of(Change.alter(setup, List.of()).settings()))
          .isEqualTo(TopicSettings.of(setup.settings()));
    }
  }

  private static void assertKeepsAsMuch(TopicSettings.Upkeep gyre, Map<String, String> kafka) {
    String policy = kafka.getOrDefault(POLICY, "delete");
    assertThat(gyre.compact()).isEqualTo(policy.contains("compact"));
    assertThat(gyre.tombstoneRetention().toMillis())
        .isGreaterThanOrEqualTo(
            Long.parseLong(kafka.getOrDefault("delete.retention.ms", "86400000")));
    Map.of(
            "retention.ms",
            gyre.retention().map(Duration::toMillis),
            "retention.bytes",
            gyre.retentionBytes())
        .forEach(
            (name, kept) -> {
              long limit =
                  policy.contains("delete") ? Long.parseLong(kafka.getOrDefault(name, "-1")) : -1;
              if (limit < 0) {
                assertThat(kept).isEmpty();
              } else {
                assertThat(kept.orElseThrow()).isBetween(limit, Math.max(limit, 1024));
              }
            });
  }

  private static TopicSetup set(TopicSetup setup, String name, String value) {
    return Change.alter(setup, List.of(Change.set(name, value)));
  }

  private static TopicSetup throughGyre(TopicSetup setup, String name, String value) {
    var settings = new HashMap<>(setup.settings());
    settings.put(name, value);
    return new TopicSetup(settings, setup.notes());
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
