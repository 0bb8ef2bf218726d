package dev.gyre.kafka.conformance;

import static dev.gyre.kafka.conformance.Requests.LATEST;
import static dev.gyre.kafka.conformance.Requests.batch;
import static dev.gyre.kafka.conformance.Requests.bytes;
import static dev.gyre.kafka.conformance.Requests.describe;
import static dev.gyre.kafka.conformance.Requests.fetch;
import static dev.gyre.kafka.conformance.Requests.from;
import static dev.gyre.kafka.conformance.Requests.listOffsets;
import static dev.gyre.kafka.conformance.Requests.metadata;
import static dev.gyre.kafka.conformance.Requests.produce;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.broker.server.MemoryBudget;
import dev.gyre.broker.server.Wire;
import dev.gyre.kafka.KafkaProtocol;
import dev.gyre.protocol.Limits;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.requests.RequestHeader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What a connection may do to Gyre. After each test, all that its connections took has to be back.
 */
@Tag("long")
class ConnectionTest {
  private static final int BUDGET_BYTES = 32 << 20;
  private static final int MEGABYTE = 1 << 20;
  private static final int PRODUCE = 11;
  private static final int FETCH = 12;
  private static final List<WeakReference<Wire>> WIRES = new CopyOnWriteArrayList<>();

  private static GyreServer server;
  private static volatile MemoryBudget deliveries;
  private static int trials;

  private long pinnedBytes;
  private Trial trial;
  private String topic;

  @BeforeAll
  static void start(@TempDir Path root) throws Exception {
    var protocol = new KafkaProtocol();
    server =
        new GyreServer(
            root,
            Map.of("request-memory", "32MB", "delivery-memory", "32MB", "stall-timeout", "2s"),
            (wire, services) -> {
              WIRES.add(new WeakReference<>(wire));
              deliveries = wire.deliveries();
              protocol.serve(wire, services);
            });
  }

  @AfterAll
  static void stop() throws Exception {
    server.close();
  }

  @BeforeEach
  void connect() throws IOException {
    pinnedBytes = PooledByteBufAllocator.DEFAULT.pinnedDirectMemory();
    trial =
        new Trial(new Trial.Target(true, server.port()), "t" + ++trials, server.newestVersions());
    topic = trial.topic(1, "max.message.bytes=15000000");
  }

  @AfterEach
  void othersAreServedAndEverythingIsBack() throws IOException {
    // It needs nearly half of the memory for requests.
    assertThat(offsetOf(trial.quietly(produce(topic, 0, batch("x".repeat(14 * MEGABYTE))))))
        .isNotNegative();
    trial.close();
    awaitForgotten(WIRES);
    await().until(PooledByteBufAllocator.DEFAULT::pinnedDirectMemory, now -> now <= pinnedBytes);
    assertThat(deliveries.acquire(BUDGET_BYTES, () -> deliveries.release(BUDGET_BYTES))).isTrue();
    deliveries.release(BUDGET_BYTES);
  }

  @Test
  void repliesKeepTheOrderOfTheirRequests() throws IOException {
    Line line = trial.connect();
    line.send(fetch(topic, from(0, 0)).setMaxWaitMs(200), FETCH);
    for (int round = 0; round < 3; round++) {
      for (int i = 0; i < 100; i++) {
        // A refusal is ready at once, and a write only after a sync.
        line.send(produce(topic, i % 2, batch("a")), PRODUCE);
      }
      trial.send(line, listOffsets(topic, 0, LATEST));
    }

    assertThat(
            line.<FetchResponseData>receive()
                .responses()
                .get(0)
                .partitions()
                .get(0)
                .highWatermark())
        .isZero();
    for (int round = 0; round < 3; round++) {
      for (int i = 0; i < 100; i++) {
        assertThat(offsetOf(line.receive())).isEqualTo(i % 2 == 0 ? 50 * round + i / 2 : -1);
      }
      assertThat(
              line.<ListOffsetsResponseData>receive().topics().get(0).partitions().get(0).offset())
          .isEqualTo(50 * (round + 1));
    }
  }

  @Test
  void whatIsNoRequestClosesItsConnection() throws IOException {
    var random = new Random(1);
    for (int length : new int[] {-1, 0, 3, Limits.MAX_FRAME_BYTES + 1, Integer.MAX_VALUE}) {
      assertHangsUp(ByteBuffer.allocate(Integer.BYTES).putInt(length).array());
    }
    assertHangsUp(bytes("GET / HTTP/1.1\r\n\r\n"));
    for (int i = 0; i < 40; i++) {
      var noise = new byte[i % 2 == 0 ? 100 : 2 * MEGABYTE];
      random.nextBytes(noise);
      assertHangsUp(ByteBuffer.wrap(noise).putInt(noise.length - Integer.BYTES).array());
    }
    assertHangsUp(frameOf(new EndTxnRequestData(), 0));
  }

  @Test
  void aRequestThatEndsEarlyClosesItsConnection() throws IOException {
    byte[] whole = frameOf(produce(topic, 0, batch("a")), PRODUCE);
    for (int length = Integer.BYTES; length < whole.length; length++) {
      assertHangsUp(
          ByteBuffer.wrap(Arrays.copyOf(whole, length)).putInt(length - Integer.BYTES).array());
    }
    assertThat(offsetOf(trial.quietly(produce(topic, 0, batch("b"))))).isZero();
  }

  @Test
  void aRequestOfTooManyPartsClosesItsConnection() throws IOException {
    ProduceRequestData parts = produce(topic, 0, batch("a"));
    parts
        .topicData()
        .iterator()
        .next()
        .setPartitionData(
            Collections.nCopies(100_000, new ProduceRequestData.PartitionProduceData()));
    assertHangsUp(frameOf(parts, PRODUCE));
    assertHangsUp(
        frameOf(
            new DescribeGroupsRequestData().setGroups(Collections.nCopies(3 * MEGABYTE, "")), 5));
  }

  @Test
  void halfAFrameIsGivenUpWhenItsSenderLeavesOrStalls() throws IOException {
    byte[] start = ByteBuffer.allocate(1000).putInt(Limits.MAX_FRAME_BYTES).array();
    for (int i = 0; i < 10; i++) {
      try (Line leaving = trial.connect()) {
        leaving.write(start);
      }
    }
    assertHangsUp(start);
  }

  @Test
  void aClientThatLeavesWhileItsFetchWaitsIsForgotten() throws IOException {
    int before = WIRES.size();
    for (int i = 0; i < 20; i++) {
      try (Line leaving = trial.connect()) {
        leaving.ask(fetch(topic, from(0, 0)), FETCH);
        if (i % 2 == 0) {
          leaving.send(produce(topic, 0, batch("a")), PRODUCE);
        }
        leaving.send(fetch(topic, from(0, 0)).setMinBytes(MEGABYTE).setMaxWaitMs(600_000), FETCH);
      }
    }
    awaitForgotten(List.copyOf(WIRES).subList(before, before + 20));
  }

  @Test
  void aClientThatLeavesWhileItsJoinWaitsHoldsNoRequestMemoryAndIsEvicted() throws IOException {
    trial.untilGranted(new FindCoordinatorRequestData().setCoordinatorKeys(List.of(trial.name)));
    trial.untilSettled(describe(trial.name));
    var staying = new Member(trial, "staying");
    Member.form(staying);
    Member leaving = Member.instance(trial, "leaving");
    leaving.sessionMillis = 1000;
    leaving.wishes = new byte[MEGABYTE];
    try (Line line = trial.begin(leaving.joining())) {
      staying.awaitRebalance();
      assertThat(line.hasReply()).isFalse();
    }
    await().until(PooledByteBufAllocator.DEFAULT::pinnedDirectMemory, now -> now <= pinnedBytes);

    staying.join();
    trial.until(describe(trial.name), "members.size", 1);
  }

  @Test
  void readersThatStallShareOneBudgetAndAreClosed() throws IOException {
    for (int i = 0; i < 8; i++) {
      trial.quietly(produce(topic, 0, batch("x".repeat(MEGABYTE - 1000))));
    }
    int before = WIRES.size();
    int readers = 8;
    for (int i = 0; i < readers; i++) {
      Line stalled = trial.connect();
      stalled.ask(metadata(topic), 1);
      for (int more = 0; more < 10; more++) {
        stalled.send(fetch(topic, from(0, 0)), FETCH);
      }
    }
    List<WeakReference<Wire>> stalled = List.copyOf(WIRES).subList(before, before + readers);

    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> {
              // The allocator rounds up, so this allows a quarter more. All fetches together ask
              // for 640 MB.
              assertThat(PooledByteBufAllocator.DEFAULT.pinnedDirectMemory() - pinnedBytes)
                  .isLessThan(BUDGET_BYTES + BUDGET_BYTES / 4);
              return stalled.stream()
                  .map(WeakReference::get)
                  .allMatch(wire -> wire == null || !wire.channel().isOpen());
            });
  }

  private void assertHangsUp(byte[] bytes) throws IOException {
    try (Line line = trial.connect()) {
      line.write(bytes);
      assertThat(line.isHungUp()).isTrue();
    }
  }

  /** In less time than a fetch may wait. */
  private static void awaitForgotten(List<WeakReference<Wire>> wires) {
    await()
        .atMost(Duration.ofSeconds(20))
        .until(
            () -> {
              System.gc();
              return wires.stream().allMatch(wire -> wire.refersTo(null));
            });
  }

  private static byte[] frameOf(ApiMessage request, int version) {
    return Line.frame(
        new RequestHeader(ApiKeys.forId(request.apiKey()), (short) version, "client", 1),
        request,
        (short) version);
  }

  private static long offsetOf(ProduceResponseData reply) {
    return reply.responses().iterator().next().partitionResponses().get(0).baseOffset();
  }
}
