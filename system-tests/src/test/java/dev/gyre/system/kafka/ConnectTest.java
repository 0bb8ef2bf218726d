package dev.gyre.system.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.system.process.Child;
import dev.gyre.system.process.Patience;
import dev.gyre.system.process.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Distributed Kafka Connect, which keeps its group, settings, offsets and statuses in Gyre. */
class ConnectTest extends ListenerTest {
  private static final String WORKER =
      """
      bootstrap.servers=%s
      listeners=http://%s
      group.id=connect
      config.storage.topic=connect-configs
      offset.storage.topic=connect-offsets
      status.storage.topic=connect-statuses
      key.converter=org.apache.kafka.connect.storage.StringConverter
      value.converter=org.apache.kafka.connect.storage.StringConverter
      plugin.discovery=service_load
      scheduled.rebalance.max.delay.ms=0
      session.timeout.ms=45000
      task.shutdown.graceful.timeout.ms=45000
      """;

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @Test
  void connectorsMoveToAnotherWorkerAndGoOnFromTheirOffsets() throws IOException {
    String firstAddress = Ports.address(Ports.free());
    Child first = startWorker(firstAddress);
    configure(
        first,
        firstAddress + "/connectors/source",
        """
        {"connector.class": "%s", "topic": "numbers",
         "topic.creation.default.partitions": "3", "topic.creation.default.replication.factor": "3"}
        """
            .formatted(Connectors.Numbers.class.getName()));
    configure(
        first,
        firstAddress + "/connectors/sink",
        """
        {"connector.class": "%s", "topics": "numbers", "tasks.max": "2",
         "consumer.override.metadata.max.age.ms": "1000"}
        """
            .formatted(Connectors.Printer.class.getName()));
    first.awaitLine("50"::equals);

    String secondAddress = Ports.address(Ports.free());
    Child second = startWorker(secondAddress);
    Patience.await("a task on the second worker, logging to " + second.errFile())
        .until(
            () ->
                (status(firstAddress, "source") + status(firstAddress, "sink"))
                    .contains(secondAddress));
    Client.stop(first);

    int count = stored("numbers").size() + 50;
    List<Integer> expected = IntStream.range(0, count).boxed().toList();
    Patience.await("later numbers, logging to " + second.errFile())
        .until(() -> printed(first, second).containsAll(expected));
    Client.stop(second);
    assertThat(storedValues("numbers")).doesNotHaveDuplicates();
    assertThat(printed(first, second)).doesNotHaveDuplicates();
  }

  private static List<Integer> printed(Child... workers) {
    return Stream.of(workers)
        .flatMap(worker -> worker.out().lines())
        .map(Integer::valueOf)
        .toList();
  }

  private Child startWorker(String address) throws IOException {
    Path file = Files.createTempFile(terminal.directory(), "worker", ".properties");
    Files.writeString(file, WORKER.formatted(kafka.servers(), address));
    return new Jvm(terminal).start("org.apache.kafka.connect.cli.ConnectDistributed", file);
  }

  /** A worker refuses while it starts or rebalances. */
  private void configure(Child worker, String connector, String json) {
    var request =
        HttpRequest.newBuilder(URI.create("http://" + connector + "/config"))
            .header("Content-Type", "application/json")
            .PUT(HttpRequest.BodyPublishers.ofString(json));
    Patience.await(connector + ", logging to " + worker.errFile())
        .failFast(
            "The worker has ended: see " + worker.errFile(), () -> !worker.process().isAlive())
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(() -> send(request), reply -> reply.contains("\"tasks\""));
  }

  private String status(String worker, String connector) throws IOException, InterruptedException {
    return send(
        HttpRequest.newBuilder(
            URI.create("http://" + worker + "/connectors/" + connector + "/status")));
  }

  private String send(HttpRequest.Builder request) throws IOException, InterruptedException {
    return http.send(request.build(), HttpResponse.BodyHandlers.ofString()).body();
  }
}
