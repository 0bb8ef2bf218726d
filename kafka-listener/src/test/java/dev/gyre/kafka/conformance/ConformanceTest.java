package dev.gyre.kafka.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.gyre.kafka.KafkaProtocol;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Tells every scenario to Gyre and to Kafka, and compares the replies field by field. */
@Tag("long")
class ConformanceTest {
  private static GyreServer gyreServer;
  private static KafkaServer kafkaServer;

  private final Trial.Target gyre = new Trial.Target(true, gyreServer.port());
  private final Trial.Target kafka = new Trial.Target(false, kafkaServer.port());
  private final Map<ApiKeys, Short> newest = new EnumMap<>(ApiKeys.class);
  private int trials;

  @BeforeAll
  static void start(@TempDir Path root) throws Exception {
    gyreServer = new GyreServer(root, Map.of(), new KafkaProtocol());
    kafkaServer = new KafkaServer(root);
  }

  @AfterAll
  static void stop() throws Exception {
    try (GyreServer first = gyreServer;
        KafkaServer second = kafkaServer) {
      gyreServer = null;
      kafkaServer = null;
    }
  }

  @TestFactory
  Stream<DynamicTest> gyreAnswersAsKafkaDoes() throws IOException {
    var advertised = new ArrayList<String>();
    newest.putAll(gyreServer.newestVersions());
    for (var api : gyreServer.offer().apiKeys()) {
      IntStream.rangeClosed(api.minVersion(), api.maxVersion())
          .forEach(version -> advertised.add(ApiKeys.forId(api.apiKey()).name + " v" + version));
    }
    for (Trial.Target target : List.of(gyre, kafka)) {
      try (var trial = new Trial(target, "first", newest)) {
        trial.untilGranted(new FindCoordinatorRequestData().setCoordinatorKeys(List.of("first")));
        trial.untilGranted(new InitProducerIdRequestData().setTransactionalId(null));
      }
    }
    return Stream.concat(
        Stream.of(
                ProduceScenarios.ALL,
                FetchScenarios.ALL,
                ClusterScenarios.ALL,
                MemberScenarios.ALL,
                OffsetScenarios.ALL,
                AdminScenarios.ALL)
            .flatMap(List::stream)
            .flatMap(this::testsOf),
        Stream.of(
            dynamicTest(
                "every advertised version was sent",
                () ->
                    assertThat(advertised)
                        .isNotEmpty()
                        .filteredOn(one -> !gyre.sent().contains(one))
                        .isEmpty()),
            dynamicTest(
                "every listed difference was seen",
                () -> assertThat(gyre.declared()).containsExactlyInAnyOrder(Difference.values()))));
  }

  private Stream<DynamicTest> testsOf(Scenario scenario) {
    ApiKeys varied = scenario.varied();
    if (varied == null) {
      return Stream.of(testOf(scenario.name(), scenario, newest));
    }
    return IntStream.rangeClosed(scenario.oldestVersion(), newest.get(varied))
        .mapToObj(
            version -> {
              var versions = new EnumMap<>(newest);
              versions.put(varied, (short) version);
              return testOf(
                  "%s, with %s v%d".formatted(scenario.name(), varied.name, version),
                  scenario,
                  versions);
            });
  }

  private DynamicTest testOf(String title, Scenario scenario, Map<ApiKeys, Short> versions) {
    String name = "t" + ++trials;
    return dynamicTest(
        title,
        () -> {
          try (var ours = new Trial(gyre, name, versions);
              var theirs = new Trial(kafka, name, versions)) {
            // Side by side, since much of a scenario is waiting.
            var other = new FutureTask<>(() -> play(scenario, theirs));
            new Thread(other, "kafka-trial").start();
            List<String> inGyre = play(scenario, ours);
            List<String> inKafka = other.get();
            var faults = new ArrayList<>(ours.surprises());
            faults.addAll(theirs.surprises());
            inGyre.stream()
                .filter(seen -> !inKafka.contains(seen))
                .forEach(seen -> faults.add(seen + " in Gyre"));
            inKafka.stream()
                .filter(seen -> !inGyre.contains(seen))
                .forEach(seen -> faults.add(seen + " in Kafka"));
            assertThat(faults)
                .withFailMessage(
                    () ->
                        faults.stream()
                            .sorted()
                            .collect(Collectors.joining("\n", title + "\n", "")))
                .isEmpty();
          }
        });
  }

  private static List<String> play(Scenario scenario, Trial trial) throws Exception {
    trial.untilGranted(new ListGroupsRequestData());
    scenario.script().play(trial);
    return trial.observations();
  }
}
