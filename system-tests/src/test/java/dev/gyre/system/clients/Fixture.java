package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.store.StoreInspector;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Acl;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.zookeeper.TopicNode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * What one format version stores: a broker's directory as a crash left it, its report, and
 * ZooKeeper's directory. It is kept as a zip file. Files that end in megabytes of zeros are stored
 * without those, and have their length as their comment.
 */
final class Fixture {
  static final String ORDERS = "orders";
  static final String PRICES = "prices";
  static final String CLICKS = "clicks";
  static final Map<String, String> COMPACTED = Map.of("compact", "true", "compact-within", "1s");

  /** Each topic has the numbers below this, half of them in the journal only. */
  static final int RECORDS = 200;

  static final int KEYS = 10;
  static final String RETRIES = "retries";
  static final long PRODUCER = 4711;
  static final String PASSWORD = "the password of alice";
  static final List<Acl> ACLS =
      List.of(
          new Acl(Right.READ, Resource.topicPrefix("ord")),
          new Acl(Right.READ, Resource.groupPrefix("bill")));
  static final Map<String, String> BROKER = Map.of("checkpoint-interval", "1d");

  private Fixture() {}

  static Path fileOf(int version) {
    return Path.of("src", "test", "formats", version + ".zip");
  }

  static void unpack(int version, Path root) throws IOException {
    try (var zip = new ZipFile(fileOf(version).toFile())) {
      for (ZipEntry entry : zip.stream().toList()) {
        Path file = root.resolve(entry.getName());
        Trees.write(zip.getInputStream(entry), file);
        try (var out = new RandomAccessFile(file.toFile(), "rw")) {
          out.setLength(Long.parseLong(entry.getComment()));
        }
      }
    }
  }

  static void pack(Path root, Path file) throws IOException {
    try (var zip = new ZipOutputStream(Files.newOutputStream(file))) {
      for (Path stored : Trees.filesOf(root)) {
        byte[] bytes = Files.readAllBytes(stored);
        int used = bytes.length;
        while (used > 0 && bytes[used - 1] == 0) {
          used--;
        }
        var entry = new ZipEntry(root.relativize(stored).toString());
        entry.setComment("" + bytes.length);
        zip.putNextEntry(entry);
        zip.write(bytes, 0, used);
      }
    }
  }

  /** Sends a batch of {@link #PRODUCER} as a retry would, and returns the offset that it has. */
  static long produce(LocalCluster cluster, int sequence) throws IOException {
    try (var client = new RawClient(cluster.broker(1)).greet()) {
      UUID topic =
          cluster
              .inZooKeeper()
              .all(TopicNode.class)
              .filter(node -> node.name().equals(RETRIES))
              .findAny()
              .orElseThrow()
              .id();
      client.produce(new PartitionRef(topic, 0), RawClient.batchOfProducer(PRODUCER, sequence));
      Produce.Outcome outcome = ((Produce.Reply) client.receive()).outcomes().get(0);
      assertThat(outcome.failure()).isNull();
      return outcome.baseOffset();
    }
  }

  /** The bytes of a topic's batches in a directory. */
  static List<ByteBuffer> batchesOf(Path directory, String topic) throws IOException {
    var batches = new ArrayList<ByteBuffer>();
    StoreInspector.inspect(
        directory,
        new StoreInspector.Visitor() {
          @Override
          public boolean wants(CopyName copy) {
            return copy.topic().equals(topic);
          }

          @Override
          public void batch(CopyName copy, RecordBatch batch) {
            batches.add(ByteBuffer.allocate(batch.sizeInBytes()).put(batch.bytes()).flip());
          }

          @Override
          public void damage(Path file, String problem) {
            throw new AssertionError(file + ": " + problem);
          }
        });
    return batches;
  }
}
