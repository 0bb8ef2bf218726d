package dev.gyre.kafka.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

/** One scenario's run against one broker, and what was observed in it. */
final class Trial implements AutoCloseable {
  /** Names its group and its topics, so that scenarios do not meet. */
  final String name;

  private final Target target;
  private final Map<ApiKeys, Short> versions;
  private final Fields fields = new Fields();
  private final List<Step> steps = new ArrayList<>();
  private final List<Line> lines = new ArrayList<>();
  private final List<String> surprises = new ArrayList<>();
  private final Line line;
  private int topics;

  /** A broker, and what all trials have sent it and declared of it. */
  record Target(boolean isGyre, int port, Set<String> sent, Set<Difference> declared) {
    Target(boolean isGyre, int port) {
      this(isGyre, port, new HashSet<>(), new HashSet<>());
    }
  }

  private record Step(String name, SortedMap<String, String> fields) {}

  Trial(Target target, String name, Map<ApiKeys, Short> versions) throws IOException {
    this.target = target;
    this.name = name;
    this.versions = versions;
    line = connect();
  }

  short version(ApiKeys key) {
    return versions.get(key);
  }

  /** Observes the reply to a request that Kafka grants. */
  <R extends ApiMessage> R ask(String step, ApiMessage request) throws IOException {
    return granted(step, send(line, request));
  }

  /** Observes the reply to a request that Kafka refuses, at least in part. */
  <R extends ApiMessage> R refused(String step, ApiMessage request) throws IOException {
    return refused(step, send(line, request));
  }

  <R extends ApiMessage> R granted(String step, Line waiting) throws IOException {
    return observe(step, waiting.<R>receive(), false);
  }

  <R extends ApiMessage> R refused(String step, Line waiting) throws IOException {
    return observe(step, waiting.<R>receive(), true);
  }

  <R extends ApiMessage> R observe(String step, R reply, boolean kafkaRefuses) {
    SortedMap<String, String> seen = fields.of(reply);
    steps.add(new Step(step, seen));
    // Otherwise a mistake in a scenario would pass, with both brokers refusing alike.
    if (!target.isGyre && hasError(seen) != kafkaRefuses) {
      surprises.add(
          "%s: Kafka's answer is not what the scenario assumes: %s".formatted(step, seen));
    }
    return reply;
  }

  void note(String step, Object outcome) {
    steps.add(new Step(step, new TreeMap<>(Map.of("outcome", outcome.toString()))));
  }

  /** Sends a request that may have to wait, on a connection of its own. */
  Line begin(ApiMessage request) throws IOException {
    return send(connect(), request);
  }

  Line send(Line on, ApiMessage request) throws IOException {
    short version = version(ApiKeys.forId(request.apiKey()));
    return send(on, request, version, version);
  }

  Line send(Line on, ApiMessage request, int claimedVersion, int bodyVersion) throws IOException {
    target.sent.add(ApiKeys.forId(request.apiKey()).name + " v" + claimedVersion);
    on.send(request, claimedVersion, bodyVersion);
    return on;
  }

  Line connect() throws IOException {
    lines.add(new Line(target.port));
    return lines.get(lines.size() - 1);
  }

  /** Asks without observing, so it does not count as exercising a version. */
  <R extends ApiMessage> R quietly(ApiMessage request) throws IOException {
    return line.ask(request, version(ApiKeys.forId(request.apiKey())));
  }

  /** Repeats a request until a field whose path ends so has this value. */
  void until(ApiMessage request, String field, Object value) {
    until(
        request,
        seen ->
            seen.entrySet().stream()
                .anyMatch(
                    one ->
                        one.getKey().endsWith(field) && one.getValue().equals(value.toString())));
  }

  void untilGranted(ApiMessage request) {
    until(request, seen -> !hasError(seen));
  }

  /** Repeats a request until no client would. */
  void untilSettled(ApiMessage request) {
    until(
        request,
        seen ->
            seen.entrySet().stream()
                .filter(field -> field.getKey().endsWith("errorCode"))
                .noneMatch(
                    field ->
                        Errors.valueOf(field.getValue()).exception()
                            instanceof RetriableException));
  }

  /** Creates a topic with settings such as {@code a=b}, and waits until it is led. */
  String topic(int partitions, String... settings) throws IOException {
    String topic = name + "-" + topics++;
    assertThat(hasError(fields.of(quietly(Requests.create(topic, partitions, 1, settings)))))
        .isFalse();
    for (int partition = 0; partition < partitions; partition++) {
      untilGranted(Requests.listOffsets(topic, partition, Requests.LATEST));
    }
    return topic;
  }

  /** Declares the two values that the last step's fields have, where their paths end so. */
  Trial differs(Difference why, String field, Object inGyre, Object inKafka) {
    Step step = steps.get(steps.size() - 1);
    String expected = String.valueOf(target.isGyre ? inGyre : inKafka);
    List<String> paths =
        step.fields.keySet().stream().filter(path -> path.endsWith(field)).toList();
    List<String> values = paths.stream().map(step.fields::remove).distinct().toList();
    if (!values.equals(List.of(expected))
        || String.valueOf(inGyre).equals(String.valueOf(inKafka))) {
      surprises.add(
          "%s: %s is %s in %s, and declared as %s. %s"
              .formatted(
                  step.name,
                  field,
                  values,
                  target.isGyre ? "Gyre" : "Kafka",
                  expected,
                  why.reason));
    }
    target.declared.add(why);
    return this;
  }

  /** Says that the last step's other fields follow from the difference that was declared. */
  void andSoDoesTheRest() {
    keepOnly(path -> false);
  }

  /** For a reply that also speaks of other scenarios' topics or groups. */
  void keepOnly(Predicate<String> paths) {
    steps.get(steps.size() - 1).fields.keySet().removeIf(paths.negate());
  }

  List<String> observations() {
    return IntStream.range(0, steps.size())
        .boxed()
        .flatMap(
            at ->
                steps.get(at).fields.entrySet().stream()
                    .map(field -> "%d. %s: %s".formatted(at + 1, steps.get(at).name, field)))
        .toList();
  }

  List<String> surprises() {
    return surprises;
  }

  @Override
  public void close() throws IOException {
    for (Line open : lines) {
      open.close();
    }
  }

  private void until(ApiMessage request, Predicate<Map<String, String>> wanted) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(30))
        .until(() -> new Fields().of(quietly(request)), wanted::test);
  }

  private static boolean hasError(Map<String, String> seen) {
    return seen.entrySet().stream()
        .anyMatch(
            field -> field.getKey().endsWith("errorCode") && !field.getValue().equals("NONE"));
  }
}
