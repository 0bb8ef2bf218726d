package dev.gyre.system.clients;

import static dev.gyre.protocol.message.Right.READ;
import static dev.gyre.protocol.message.Right.WRITE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.Route;
import dev.gyre.consumer.Message;
import dev.gyre.producer.Producer;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.message.Produce;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.UserInfo;
import dev.gyre.system.clients.Tenants.User;
import io.netty.buffer.Unpooled;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A slow machine only adds to the times here, which are all lower bounds. */
@Tag("long")
@Timeout(180)
class QuotasTest {
  private static final int RATE = 100_000;
  private static final String VALUE = "x".repeat(10_000);

  @TempDir static Path root;
  private static Tenants tenants;
  private static LocalCluster cluster;

  private final String topic = cluster.newTopic(1, Map.of("min-in-sync", "2"));
  private final User user = tenants.newUser().with(Resource.topic(topic), READ, WRITE);

  @BeforeAll
  static void start() throws Exception {
    tenants = new Tenants(root);
    cluster = tenants.cluster;
  }

  @AfterAll
  static void stop() throws Exception {
    tenants.close();
  }

  /** Each alone would stay within the second's worth that it has saved up. */
  @Test
  void producersShareTheirUsersQuota() {
    tenants.users.setQuotas(user.name, RATE, 0);
    assertThat(timeOfFiveAtOnce(() -> fill(user.producer(), 9)))
        .isGreaterThan(Duration.ofSeconds(2));
    assertThat(cluster.readAll(topic)).hasSize(45);
  }

  @Test
  void consumersShareTheirUsersQuota() {
    fill(cluster.producer(), 9);
    tenants.users.setQuotas(user.name, 0, RATE);
    Runnable readAll =
        () -> {
          try (var consumer = user.consumer().topics(topic).connect()) {
            assertThat(LocalCluster.take(consumer, 9))
                .extracting(Message::offset)
                .isSorted()
                .hasSize(9);
          }
        };
    assertThat(timeOfFiveAtOnce(readAll)).isGreaterThan(Duration.ofSeconds(2));
  }

  @Test
  void aHeldStreamOfASealedPartitionLosesNoRecord() {
    cluster.admin().alterTopic(topic, Map.of("elastic", "true"));
    fill(cluster.producer(), 25);
    cluster.admin().splitPartition(topic, 0);
    fill(cluster.producer(), 1);
    tenants.users.setQuotas(user.name, 0, RATE);
    try (var consumer = user.consumer().topics(topic).connect()) {
      assertThat(LocalCluster.take(consumer, 26))
          .extracting(Message::partition)
          .isSorted()
          .hasSize(26);
    }
  }

  /** The debt would take a quarter of an hour. A client gives a silent broker up after 15 s. */
  @Test
  void aLongHoldBreaksNoConnectionAndHoldsNobodyElseUp() throws Exception {
    tenants.users.setQuotas(user.name, 1024, 0);
    Deadline deadline = Deadline.after(Duration.ofMinutes(2));
    try (ClusterLink link = user.link()) {
      Route route = link.retry(deadline, () -> link.lookUp(topic, false));
      var connection = link.once(deadline, () -> link.connection(route.owner(0)));
      byte[] batch = RawClient.batch(900_000);
      var request = new Produce(List.of(new Produce.Part(route.ref(0), batch.length)));
      Supplier<CompletableFuture<Produce.Reply>> send =
          () -> connection.request(request, Unpooled.wrappedBuffer(batch));
      link.once(deadline, send);
      CompletableFuture<Produce.Reply> held =
          CompletableFuture.supplyAsync(send, link.loop()).thenCompose(reply -> reply);

      fill(cluster.producer(), 1);
      try (var consumer = user.consumer().topics(topic).connect()) {
        assertThat(LocalCluster.take(consumer, 1)).isNotEmpty();
      }
      assertThatThrownBy(() -> held.get(18, SECONDS)).isInstanceOf(TimeoutException.class);

      tenants.users.setQuotas(user.name, UserInfo.UNLIMITED, 0);
      assertThat(held.join().outcomes().get(0).failure()).isNull();
    }
  }

  private void fill(Producer.Builder<String, String> builder, int count) {
    try (var producer = builder.compression(Compression.NONE).connect()) {
      IntStream.range(0, count).forEach(i -> producer.send(topic, "key-" + i, VALUE).join());
    }
  }

  private static Duration timeOfFiveAtOnce(Runnable work) {
    long startNanos = System.nanoTime();
    Stream.generate(() -> CompletableFuture.runAsync(work, task -> new Thread(task).start()))
        .limit(5)
        .toList()
        .forEach(CompletableFuture::join);
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }
}
