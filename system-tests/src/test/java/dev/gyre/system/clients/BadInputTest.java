package dev.gyre.system.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.client.Admin;
import dev.gyre.consumer.Message;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce;
import dev.gyre.protocol.message.StreamEnded;
import dev.gyre.protocol.message.Subscribe;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BadInputTest {
  @TempDir static Path root;
  static LocalCluster cluster;

  private RawClient client;
  private String topic;
  private PartitionRef partition;

  @BeforeAll
  static void start() throws Exception {
    cluster = new LocalCluster(root, Map.of("stall-timeout", "2s"));
    cluster.start(1);
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @BeforeEach
  void connect() throws IOException {
    topic = cluster.newTopic(1);
    partition = new PartitionRef(cluster.admin().describeTopic(topic).id(), 0);
    client = new RawClient(cluster.broker(1));
  }

  @AfterEach
  void theBrokerStillServes() throws IOException {
    client.close();
    String other = cluster.newTopic(1);
    cluster.fill(other, 10);
    assertThat(cluster.readAll(other)).hasSize(10);
  }

  @Test
  void aBadChecksumRefusesThatBatchAlone() throws IOException {
    byte[] damaged = RawClient.batch(2);
    damaged[damaged.length - 2] ^= 1;
    client.greet().produce(partition, RawClient.batch(1), damaged, RawClient.batch(3));
    var outcomes = ((Produce.Reply) client.receive()).outcomes();
    assertThat(outcomes).extracting(Produce.Outcome::baseOffset).containsExactly(0L, -1L, 1L);
    assertThat(outcomes.get(1).failure().message()).contains("checksum");
    assertThat(cluster.readAll(topic)).extracting(Message::value).containsExactly("x", "xxx");
  }

  @Test
  void theBrokerHoldsTheRecordLimitWhateverTheClientDoes() throws IOException {
    client.greet().produce(partition, RawClient.batch((1 << 20) + 1));
    assertThat(((Produce.Reply) client.receive()).outcomes().get(0).failure().code())
        .isEqualTo(ErrorCode.RECORD_TOO_LARGE);
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 10, 5_000})
  void partsThatDoNotMatchThePayloadStoreNothing(int claimed) throws IOException {
    client
        .greet()
        .send(1, new Produce(List.of(new Produce.Part(partition, claimed))), RawClient.batch(1));
    assertThat(((Failure) client.receive()).message()).contains("Nothing was stored");
    assertThat(cluster.readAll(topic)).isEmpty();
  }

  @Test
  void aSmallRequestCannotMakeTheBrokerDecompressWithoutEnd() throws IOException {
    byte[][] batches =
        Collections.nCopies(100, RawClient.batch(1_000_000, Compression.ZSTD))
            .toArray(byte[][]::new);
    client.greet().produce(partition, batches);
    var outcomes = ((Produce.Reply) client.receive()).outcomes();
    assertThat(outcomes.subList(0, 17)).allMatch(outcome -> outcome.failure() == null);
    assertThat(outcomes.subList(17, 100)).allMatch(outcome -> outcome.failure().code().isPassing());
  }

  @Test
  void anotherProtocolIsHungUpOn() throws IOException {
    client.out.write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
    assertThat(client.drain()).isLessThanOrEqualTo(8);
  }

  @Test
  void anOversizedFrameIsRefusedBeforeItIsSent() throws IOException {
    client.greet().out.writeInt(Integer.MAX_VALUE);
    assertThat(((Failure) client.receive()).message()).contains("A frame claims 2147483647 bytes");
    assertThat(client.drain()).isZero();
  }

  @Test
  void aGarbageFrameIsRefused() throws IOException {
    client
        .greet()
        .out
        .write(ByteBuffer.allocate(20).putInt(16).putInt(1).putInt(8).putLong(-1).array());
    assertThat(((Failure) client.receive()).message()).contains("malformed");
    assertThat(client.drain()).isZero();
  }

  @Test
  void aReplySentAsARequestIsRefused() throws IOException {
    client.greet().send(1, new Done());
    assertThat(((Failure) client.receive()).message()).contains("Done is not a request");
  }

  @Test
  void aStreamBeyondTheEndOrOfAnUnknownPartitionIsEnded() throws IOException {
    client.greet().send(0, new Subscribe(1, partition, 1));
    assertThat(((StreamEnded) client.receive()).failure().code())
        .isEqualTo(ErrorCode.OFFSET_OUT_OF_RANGE);
    client.send(0, new Subscribe(2, new PartitionRef(partition.topicId(), -1), 0));
    assertThat(((StreamEnded) client.receive()).failure().code()).isEqualTo(ErrorCode.NOT_LEADER);
  }

  @Test
  void aPeerThatNeverGreetsOrStopsInAFrameIsDropped() throws IOException {
    try (var halfway = new RawClient(cluster.broker(1)).greet()) {
      halfway.out.writeInt(Limits.MAX_FRAME_BYTES);
      assertThat(halfway.drain()).isZero();
      assertThat(client.drain()).isEqualTo(8);
    }
  }

  @Test
  void aClientThatFindsAnotherKindOfServerSaysSo() throws Exception {
    try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      var connecting =
          CompletableFuture.supplyAsync(() -> Admin.connect("127.0.0.1:" + server.getLocalPort()));
      try (Socket accepted = server.accept()) {
        accepted.getOutputStream().write("SSH-2.0-other\r\n".getBytes(UTF_8));
        assertThatThrownBy(connecting::join)
            .hasMessageContainingAll("Found no Gyre cluster", "does not speak Gyre's protocol");
      }
    }
  }
}
