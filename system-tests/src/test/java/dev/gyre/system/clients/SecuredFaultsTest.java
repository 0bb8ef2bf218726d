package dev.gyre.system.clients;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.gyre.broker.Broker;
import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.producer.Producer;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Credit;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.protocol.message.Subscribe;
import dev.gyre.protocol.security.Tls;
import dev.gyre.protocol.security.TlsFiles;
import dev.gyre.testsupport.Authority;
import dev.gyre.testsupport.SecuredFiles;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Secured clusters in which something is wrong, or changes. A retry would end in another code. */
@Tag("long")
class SecuredFaultsTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @TempDir Path root;
  private SecuredFiles files;
  private LocalCluster cluster;

  @BeforeEach
  void prepare() throws Exception {
    files = new SecuredFiles(root.resolve("pem"));
    cluster = LocalCluster.secured(root, files);
  }

  @AfterEach
  void stop() throws Exception {
    cluster.close();
  }

  @Test
  void connectionsThatNeverLogInMakeWayForThoseThatDo() throws IOException {
    Broker broker = start(1, Map.of("max-connections", "8", "login-timeout", "1m"));
    String topic = cluster.newTopic(1);
    var silent = new ArrayList<Socket>();
    try (var earlier = cluster.producer().connect()) {
      earlier.send(topic, "k", "before").join();
      for (int i = 0; i < 20; i++) {
        silent.add(new Socket(InetAddress.getLoopbackAddress(), broker.address().port()));
      }
      try (var later = cluster.producer().deliveryTimeout(Duration.ofSeconds(20)).connect()) {
        assertThat(later.send(topic, "k", "after").join().offset()).isEqualTo(1);
      }
      assertThat(earlier.send(topic, "k", "still").join().offset()).isEqualTo(2);
    } finally {
      for (Socket socket : silent) {
        socket.close();
      }
    }
  }

  @Test
  void aLeaderWhoseAdvertisedNameIsNotInItsCertificateFailsClientsAtOnceUntilItIsRenewed()
      throws IOException {
    Authority.Pair pair = files.authority().issue("narrow", "127.0.0.1");
    String seed =
        "127.0.0.1:"
            + start(
                    1,
                    Map.of(
                        "advertise",
                        "localhost",
                        "tls-cert",
                        pair.certificate().toString(),
                        "tls-key",
                        pair.key().toString()))
                .address()
                .port();
    try (var admin = Admin.connect(seed, cluster.credentials())) {
      admin.createTopic("orders", 1, 1, Map.of());
    }
    var consumers =
        Consumer.builder(seed, Serdes.string(), Serdes.string())
            .credentials(cluster.credentials())
            .topics("orders");
    try (var producer =
        Producer.builder(seed, Serdes.string(), Serdes.string())
            .credentials(cluster.credentials())
            .connect()) {
      assertFails(
          () -> producer.send("orders", "k", "lost").join(),
          ErrorCode.TLS_FAILED,
          "not for localhost");
      assertFails(producer::flush, ErrorCode.TLS_FAILED, "not for localhost");
      for (int asGroup = 0; asGroup < 2; asGroup++) {
        var builder = asGroup == 0 ? consumers : consumers.group("readers");
        assertFails(
            () -> {
              try (var consumer = builder.connect()) {
                consumer.poll(PATIENCE);
              }
            },
            ErrorCode.TLS_FAILED,
            "not for localhost");
      }

      files.authority().issue("narrow", "127.0.0.1", "localhost");
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  catchThrowable(
                          () -> Admin.connect(cluster.servers(), cluster.credentials()).close())
                      == null);
      assertThat(producer.send("orders", "k", "stored").join().offset()).isZero();
    }
  }

  @Test
  void runningClientsFailAtOnceWhenTheirPasswordIsChanged() {
    cluster.start(1);
    String topic = cluster.newTopic(1);
    cluster.admin().users().create("ann", "first");
    cluster.admin().users().grant("ann", Resource.topic(topic), Right.READ, Right.WRITE);
    cluster.admin().users().grant("ann", Resource.group("readers"), Right.READ);
    Credentials ann =
        Credentials.password("ann", "first").trusting(files.authority().certificate());
    try (var producer = cluster.producer().credentials(ann).connect();
        var alone = cluster.consumer().credentials(ann).topics(topic).connect();
        var member = cluster.consumer().credentials(ann).group("readers").topics(topic).connect()) {
      producer.send(topic, "k", "v").join();
      LocalCluster.take(alone, 1);
      LocalCluster.take(member, 1);

      cluster.admin().users().setPassword("ann", "second");

      assertFails(() -> producer.send(topic, "k", "v").join(), ErrorCode.LOGIN_FAILED, "password");
      assertFails(producer::flush, ErrorCode.LOGIN_FAILED, "password");
      assertFails(() -> alone.poll(PATIENCE), ErrorCode.LOGIN_FAILED, "password");
      assertFails(() -> member.poll(PATIENCE), ErrorCode.LOGIN_FAILED, "password");
    }
  }

  @Test
  void aBrokerWithAnotherSecretGetsNoRecordsUntilItHasTheRightOne() {
    cluster.start(1);
    cluster.start(2);
    String topic = cluster.newTopic(1, Map.of("min-in-sync", "1"));
    cluster.broker(2).close();
    await().atMost(PATIENCE).until(() -> inSync(topic).equals(List.of(1)));
    start(
        2,
        Map.of(
            "secret-file",
            files.authority().write("other", "the-secret-of-another-cluster").toString()));
    cluster.fill(topic, 100);
    await()
        .during(Duration.ofSeconds(3))
        .atMost(PATIENCE)
        .until(() -> inSync(topic).equals(List.of(1)));

    cluster.broker(2).close();
    cluster.start(2);
    await().atMost(PATIENCE).until(() -> inSync(topic).size() == 2);
    cluster.broker(1).close();
    LocalCluster.assertOnceAndInOrder(cluster.readAll(topic), 100);
  }

  @Test
  void brokersSurveyAndRepairEachOther() throws IOException {
    cluster.start(1);
    cluster.start(2);
    String topic = cluster.newTopic(1, Map.of("min-in-sync", "2"));
    try (var producer = cluster.producer().connect()) {
      producer.send(topic, "k", "a needle").join();
    }
    // It is allowed only once every broker has said that no Kafka client uses the topic.
    cluster.admin().alterTopic(topic, 0, Map.of("elastic", "true"));

    int leader = cluster.admin().describeTopic(topic).partitions().get(0).leader();
    assertThat(damage(cluster.data(leader), "a needle")).isOne();
    assertThat(cluster.readAll(topic))
        .singleElement()
        .extracting(message -> message.value())
        .isEqualTo("a needle");
  }

  @Test
  void stalledConsumersHoldABoundedAmountAndAreDropped() throws IOException {
    Broker broker = start(1, Map.of("delivery-memory", "32MB", "stall-timeout", "3s"));
    String topic = cluster.newTopic(1);
    try (var producer = cluster.producer().connect()) {
      IntStream.range(0, 20).forEach(i -> producer.send(topic, "k", "x".repeat(1_000_000)));
    }
    cluster.admin().users().createWithoutPassword("ann");
    cluster.admin().users().grant("ann", Resource.topic(topic), Right.READ);
    var partition = new PartitionRef(cluster.admin().describeTopic(topic).id(), 0);
    Authority.Pair ann = files.authority().issue("ann");
    var pool = PooledByteBufAllocator.DEFAULT;
    long before = pool.pinnedDirectMemory() + pool.pinnedHeapMemory();
    LongSupplier held = () -> pool.pinnedDirectMemory() + pool.pinnedHeapMemory() - before;

    var stalled = new ArrayList<RawClient>();
    try (var tls =
        Tls.forClient(
            new TlsFiles(ann.certificate(), ann.key(), files.authority().certificate()))) {
      for (int i = 0; i < 40; i++) {
        stalled.add(new RawClient(broker, tls.context().getSocketFactory().createSocket()).logIn());
      }
      for (RawClient client : stalled) {
        client.send(0, new Credit(Integer.MAX_VALUE));
        client.send(0, new Subscribe(1, partition, 0));
      }
      // Without the budget they would hold 80 MB. The pool rounds each TLS record up by a quarter.
      var most = new AtomicLong();
      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofMillis(10))
          .until(
              () ->
                  most.accumulateAndGet(held.getAsLong(), Math::max) > 16 << 20
                      && held.getAsLong() < 1 << 20);
      assertThat(most).hasValueLessThan(52L << 20);
      assertThat(cluster.readAll(topic)).hasSize(20);
    } finally {
      for (RawClient client : stalled) {
        client.close();
      }
    }
  }

  @Test
  void thoseWhoDoNotLogInInTimeAreDropped() throws IOException {
    Broker broker = start(1, Map.of("login-timeout", "6s", "stall-timeout", "1d"));
    try (var tls = Tls.forClient(new TlsFiles(null, null, files.authority().certificate()));
        var withoutTls = new RawClient(broker);
        var withoutLogin =
            new RawClient(broker, tls.context().getSocketFactory().createSocket()).greet()) {
      assertThat(withoutTls.drain()).isZero();
      assertThat(withoutLogin.drain()).isZero();
    }
  }

  @Test
  void aFullBrokerSaysSoOverTls() {
    start(1, Map.of("max-connections", "1"));
    cluster.admin();
    // On a busy machine the handshake can outlast the second that the broker gives it.
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertFails(
                    () -> Admin.connect(cluster.servers(), cluster.credentials()),
                    ErrorCode.UNAVAILABLE,
                    "max-connections"));
  }

  @Test
  void aLoginToAClusterThatIsNotSecuredIsNotSent() throws Exception {
    try (var open = LocalCluster.of(root.resolve("open"), 1)) {
      assertFails(
          () -> Admin.connect(open.servers(), cluster.credentials()),
          ErrorCode.TLS_FAILED,
          "does not speak TLS");
    }
  }

  private Broker start(int id, Map<String, String> settings) {
    return cluster.start(id, new LocalDisk(), settings);
  }

  private List<Integer> inSync(String topic) {
    return cluster.admin().describeTopic(topic).partitions().get(0).inSync();
  }

  /** Spoils the text wherever a segment has it near its start, and says how often that was. */
  private static int damage(Path data, String text) throws IOException {
    int found = 0;
    try (Stream<Path> all = Files.walk(data)) {
      for (Path segment : all.filter(path -> path.toString().endsWith(".cq4")).toList()) {
        try (var in = Files.newInputStream(segment);
            var file = new RandomAccessFile(segment.toFile(), "rw")) {
          int at = new String(in.readNBytes(4 << 20), ISO_8859_1).indexOf(text);
          if (at >= 0) {
            file.seek(at);
            file.write('!');
            found++;
          }
        }
      }
    }
    return found;
  }

  private static void assertFails(ThrowingCallable call, ErrorCode code, String words) {
    Throwable thrown = catchThrowable(call);
    assertThat(thrown).hasMessageContaining(words);
    assertThat(GyreException.from(thrown).code()).as(thrown.getMessage()).isEqualTo(code);
  }
}
