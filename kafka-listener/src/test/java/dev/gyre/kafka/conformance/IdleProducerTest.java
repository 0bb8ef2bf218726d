package dev.gyre.kafka.conformance;

import static dev.gyre.kafka.conformance.Requests.LATEST;
import static dev.gyre.kafka.conformance.Requests.bytes;
import static dev.gyre.kafka.conformance.Requests.listOffsets;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gyre.kafka.KafkaProtocol;
import dev.gyre.protocol.Limits;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Producers that go on counting in a partition that does not remember them. */
@Tag("long")
class IdleProducerTest {
  private static final String PYTHON = "/usr/bin/python3";
  private static final String LIBRDKAFKA =
      """
      import sys
      from confluent_kafka import Producer
      producer = Producer({"bootstrap.servers": sys.argv[1], "enable.idempotence": True})
      for line in sys.stdin:
          producer.produce(sys.argv[2], line, on_delivery=lambda error, _: print(error, flush=True))
          producer.flush(60)
      """;

  private static final AtomicBoolean LOSE_NEXT = new AtomicBoolean();
  private static volatile Duration clockBehind = Duration.ZERO;
  private static GyreServer server;
  private static int trials;

  private Trial trial;
  private String topic;

  /** Cuts the connection that carries a certain record, once. */
  private static final class Loss extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
      ByteBuf bytes = (ByteBuf) message;
      if (bytes.toString(ISO_8859_1).contains("after the pause") && LOSE_NEXT.getAndSet(false)) {
        bytes.release();
        ctx.close();
      } else {
        ctx.fireChannelRead(bytes);
      }
    }
  }

  @BeforeAll
  static void start(@TempDir Path root) throws Exception {
    var protocol = new KafkaProtocol(() -> Instant.now().minus(clockBehind));
    server =
        new GyreServer(
            root,
            Map.of(),
            (wire, services) -> {
              wire.channel().pipeline().addLast(new Loss());
              protocol.serve(wire, services);
            });
  }

  @AfterAll
  static void stop() throws Exception {
    server.close();
  }

  @BeforeEach
  void connect() throws IOException {
    trial =
        new Trial(new Trial.Target(true, server.port()), "t" + ++trials, server.newestVersions());
    topic = trial.topic(1);
    trial.quietly(hello("librdkafka"));
  }

  @AfterEach
  void disconnect() throws IOException {
    trial.close();
  }

  @Test
  void anOldProducerResumesOnceAndIsCheckedFromThere() throws IOException {
    long id = idIssuedAgo(Limits.PRODUCER_EXPIRY);

    assertThat(errorOf(trial.quietly(write(id, 40, "a")))).isEqualTo(Errors.NONE);
    assertThat(errorOf(trial.quietly(write(id, 40, "a")))).isEqualTo(Errors.NONE);
    assertThat(errorOf(trial.quietly(write(id, 42, "c"))))
        .isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(errorOf(trial.quietly(write(id, 41, "b")))).isEqualTo(Errors.NONE);
    trial.until(listOffsets(topic, 0, LATEST), ".offset", 2);
  }

  @Test
  void aYoungProducerHasToBeginAtZero() throws IOException {
    assertThat(errorOf(trial.quietly(write(idIssuedAgo(Duration.ZERO), 40, "a"))))
        .isEqualTo(Errors.UNKNOWN_PRODUCER_ID);
  }

  @ParameterizedTest
  @ValueSource(strings = {"apache-kafka-java", "unheard-of"})
  void soHasAProducerOfAnyAgeThatMayWriteToTwoLeadersAtOnce(String software) throws IOException {
    trial.quietly(hello(software));
    assertThat(errorOf(trial.quietly(write(idIssuedAgo(Limits.PRODUCER_EXPIRY), 40, "a"))))
        .isEqualTo(Errors.UNKNOWN_PRODUCER_ID);
  }

  @Test
  void whenTheFirstOfTwoPipelinedBatchesIsRefusedTheSecondWaitsForIt() throws IOException {
    long id = idIssuedAgo(Limits.PRODUCER_EXPIRY);
    MemoryRecords damaged = batch(id, 40, "a");
    damaged.buffer().put(damaged.sizeInBytes() - 2, (byte) '!');
    Line line = trial.begin(hello("librdkafka"));
    line.receive();
    trial.send(line, Requests.produce(topic, 0, damaged));
    trial.send(line, write(id, 41, "b"));
    assertThat(errorOf(line.receive())).isEqualTo(Errors.CORRUPT_MESSAGE);
    assertThat(errorOf(line.receive())).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);

    trial.send(line, write(id, 40, "a"));
    trial.send(line, write(id, 41, "b"));
    assertThat(errorOf(line.receive())).isEqualTo(Errors.NONE);
    assertThat(errorOf(line.receive())).isEqualTo(Errors.NONE);
  }

  @Test
  void aBatchDoesNotOvertakeOneThatCameBeforeItsPartitionWasKnown() throws IOException {
    long id = idIssuedAgo(Limits.PRODUCER_EXPIRY);
    assertThat(errorOf(trial.quietly(Requests.produce(topic, 1, batch(id, 0, "a")))))
        .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
    try (var admin = server.admin()) {
      admin.addPartitions(topic, 2);
    }
    trial.untilGranted(listOffsets(topic, 1, LATEST));

    assertThat(errorOf(trial.quietly(Requests.produce(topic, 1, batch(id, 1, "b")))))
        .isEqualTo(Errors.UNKNOWN_PRODUCER_ID);
  }

  @Test
  void librdkafkaGoesOnThoughItsFirstSendAfterThePauseIsLost() throws Exception {
    assumeTrue(
        Files.exists(Path.of(PYTHON))
            && new ProcessBuilder(PYTHON, "-c", "import confluent_kafka").start().waitFor() == 0,
        "This test needs the Debian package python3-confluent-kafka.");
    clockBehind = Limits.PRODUCER_EXPIRY;
    Process producer =
        new ProcessBuilder(PYTHON, "-c", LIBRDKAFKA, "127.0.0.1:" + server.port(), topic)
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try (var errors = producer.inputReader();
        var values = producer.outputWriter()) {
      values.append("before\n").flush();
      assertThat(errors.readLine()).isEqualTo("None");

      // Its successor knows as little of the producer as the topic would in half an hour.
      try (var admin = server.admin()) {
        admin.deleteTopic(topic);
        admin.createTopic(topic, 1);
      }
      trial.until(listOffsets(topic, 0, LATEST), ".offset", 0);
      clockBehind = Duration.ZERO;
      LOSE_NEXT.set(true);
      values.append("after the pause\n").flush();

      assertThat(errors.readLine()).isEqualTo("None");
      assertThat(LOSE_NEXT).isFalse();
      trial.until(listOffsets(topic, 0, LATEST), ".offset", 1);
    } finally {
      producer.destroyForcibly();
    }
  }

  private static ApiVersionsRequestData hello(String software) {
    return new ApiVersionsRequestData()
        .setClientSoftwareName(software)
        .setClientSoftwareVersion("1");
  }

  private long idIssuedAgo(Duration age) throws IOException {
    clockBehind = age;
    InitProducerIdResponseData issued =
        trial.quietly(new InitProducerIdRequestData().setTransactionalId(null));
    clockBehind = Duration.ZERO;
    return issued.producerId();
  }

  private ProduceRequestData write(long producer, int sequence, String value) {
    return Requests.produce(topic, 0, batch(producer, sequence, value));
  }

  private static MemoryRecords batch(long producer, int sequence, String value) {
    var record = new SimpleRecord(System.currentTimeMillis(), bytes(value));
    return MemoryRecords.withIdempotentRecords(
        Compression.NONE, producer, (short) 0, sequence, record);
  }

  private static Errors errorOf(ProduceResponseData reply) {
    return Errors.forCode(
        reply.responses().iterator().next().partitionResponses().get(0).errorCode());
  }
}
