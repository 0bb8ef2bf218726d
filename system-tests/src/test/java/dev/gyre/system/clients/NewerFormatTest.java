package dev.gyre.system.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.Admin;
import dev.gyre.client.TopicPartition;
import dev.gyre.protocol.Groups;
import dev.gyre.zookeeper.FormatVersion;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One part of the newest {@link Fixture} at a time gets a later format, with sound checksums. */
@Tag("long")
@Timeout(300)
class NewerFormatTest {
  private static final int BLOCK_BYTES = 4096;
  private static final int FRAME_HEADER_BYTES = 28;
  private static final int BATCH_MAGIC = 16;
  private static final int BATCH_CHECKSUM = 17;

  @TempDir Path root;
  private LocalCluster cluster;
  private Path data;

  @BeforeEach
  void unpack() throws Exception {
    Fixture.unpack(FormatVersion.newest(), root);
    cluster = new LocalCluster(root, Fixture.BROKER);
    data = cluster.data(1);
  }

  @AfterEach
  void stop() throws Exception {
    cluster.close();
  }

  @Test
  void aDirectory() throws Exception {
    Path identity = data.resolve("identity");
    Files.writeString(
        identity,
        Files.readString(identity).replaceFirst("format=\\d+", "format=" + NextVersion.FORMAT));
    assertRefusedUntouched("It has format " + NextVersion.FORMAT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"checkpoint", "cluster"})
  void aFile(String name) throws Exception {
    edit(
        data.resolve(name),
        file -> {
          int end = file.limit() - Integer.BYTES;
          file.putInt(0, 99).putInt(end, checksum(file.slice(0, end)));
        });
    assertRefusedUntouched("has format 99");
  }

  @Test
  void aJournalEntry() throws Exception {
    long run = ByteBuffer.wrap(Files.readAllBytes(data.resolve("checkpoint"))).getLong(4);
    for (Path file : Trees.filesOf(data.resolve("journal"))) {
      edit(
          file,
          journal ->
              IntStream.range(0, journal.limit() / BLOCK_BYTES)
                  .map(block -> block * BLOCK_BYTES)
                  .filter(at -> journal.getLong(at + 4) == run)
                  .max()
                  .ifPresent(
                      at -> {
                        ByteBuffer payload =
                            journal.slice(at + FRAME_HEADER_BYTES, journal.getInt(at + 20));
                        journal.putInt(at + 24, checksum(payload.put(0, (byte) 99)));
                        journal.putInt(at, checksum(journal.slice(at + 4, FRAME_HEADER_BYTES - 4)));
                      }));
    }
    assertRefusedUntouched("unknown type 99");
  }

  @Test
  void aNodeInZooKeeper() throws Exception {
    try (var client = new ZooKeeper(cluster.zooKeeperAddress(), 60_000, event -> {})) {
      String path = "/gyre/topics/" + client.getChildren("/gyre/topics", false).get(0);
      String node = new String(client.getData(path, false, null), UTF_8);
      client.setData(
          path, node.replaceFirst("\"format\":\\d+", "\"format\":99").getBytes(UTF_8), -1);
    }
    assertRefusedUntouched("has format 99");
  }

  @Test
  void aBatchInASegment() throws Exception {
    Path segment =
        editBatch(
            Fixture.batchesOf(data, Fixture.ORDERS).get(0),
            batch -> batch.put(BATCH_MAGIC, (byte) 99));
    Map<Path, String> before = Trees.fingerprint(segment);

    cluster.start(1);
    try (var consumer = cluster.consumer().partitions(Fixture.ORDERS, 0).connect()) {
      assertThatThrownBy(() -> LocalCluster.take(consumer, 1))
          .hasMessageContaining("its format is 99");
    }
    cluster.stopBrokers();
    assertThat(Trees.fingerprint(segment)).isEqualTo(before);
  }

  @Test
  void aGroupsEntry() throws Exception {
    ByteBuffer entry = entriesOfAudit().get(0);
    editBatch(
        entry,
        batch -> {
          MemoryRecords.readableRecords(batch)
              .records()
              .forEach(record -> record.value().put(0, (byte) 99));
          int covered = BATCH_CHECKSUM + Integer.BYTES;
          batch.putInt(BATCH_CHECKSUM, checksum(batch.slice(covered, batch.limit() - covered)));
        });
    List<ByteBuffer> before = entriesOfAudit();

    cluster.start(1);
    try (Admin admin = Admin.connect(cluster.servers(), Duration.ofSeconds(2))) {
      await()
          .atMost(Duration.ofMinutes(2))
          .untilAsserted(
              () ->
                  assertThatThrownBy(
                          () ->
                              admin.seekGroup(
                                  "audit", Map.of(new TopicPartition(Fixture.ORDERS, 0), 5L)))
                      .hasMessageContaining("has format 99"));
    }
    cluster.stopBrokers();
    assertThat(entriesOfAudit()).isEqualTo(before).doesNotContain(entry);
  }

  private void assertRefusedUntouched(String reason) throws Exception {
    Map<Path, String> files = Trees.fingerprint(data);
    Map<String, String> nodes = nodes();

    assertThatThrownBy(() -> cluster.start(1)).hasMessageContaining(reason);
    assertThat(
            Ran.gyre("recover", "--yes", "--zookeeper", cluster.zooKeeperAddress(), data)
                .exits(1)
                .err())
        .contains(reason);

    assertThat(Trees.fingerprint(data)).isEqualTo(files);
    assertThat(nodes()).isEqualTo(nodes);
  }

  /** The bytes, versions and times of each. */
  private Map<String, String> nodes() throws Exception {
    var nodes = new TreeMap<String, String>();
    try (var client = new ZooKeeper(cluster.zooKeeperAddress(), 60_000, event -> {})) {
      for (String path : ZKUtil.listSubTreeBFS(client, "/gyre")) {
        var stat = new Stat();
        nodes.put(path, Arrays.toString(client.getData(path, false, stat)) + stat);
      }
    }
    return nodes;
  }

  private List<ByteBuffer> entriesOfAudit() throws IOException {
    return Fixture.batchesOf(data, Groups.TOPIC).stream()
        .filter(batch -> textOf(batch).contains("audit"))
        .toList();
  }

  /** Changes a batch where a segment has it, and returns that segment's directory. */
  private Path editBatch(ByteBuffer batch, java.util.function.Consumer<ByteBuffer> change)
      throws IOException {
    for (Path file : Trees.filesOf(data.resolve("partitions"))) {
      int at;
      try (InputStream in = Files.newInputStream(file)) {
        at = textOf(ByteBuffer.wrap(in.readNBytes(1 << 20))).indexOf(textOf(batch));
      }
      if (at >= 0) {
        edit(file, bytes -> change.accept(bytes.slice(at, batch.limit())));
        return file.getParent();
      }
    }
    throw new AssertionError("No segment has the batch");
  }

  private static void edit(Path file, java.util.function.Consumer<ByteBuffer> change)
      throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    change.accept(ByteBuffer.wrap(bytes));
    Trees.write(new ByteArrayInputStream(bytes), file);
  }

  private static String textOf(ByteBuffer bytes) {
    return StandardCharsets.ISO_8859_1.decode(bytes.duplicate()).toString();
  }

  private static int checksum(ByteBuffer bytes) {
    var crc = new CRC32C();
    crc.update(bytes.duplicate());
    return (int) crc.getValue();
  }
}
