package dev.gyre.system.clients;

import static dev.gyre.system.clients.LocalCluster.assertOnceAndInOrder;
import static dev.gyre.system.clients.LocalCluster.take;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.Admin;
import dev.gyre.consumer.Message;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A topic is split 14 times and merged as often while it is written and read. */
@Tag("long")
@Timeout(300)
class LineageUnderLoadTest {
  @Test
  void aConsumerAGroupOfThreeAndAReplayEachGetEveryKeyInOrder(@TempDir Path root) throws Exception {
    try (var cluster = LocalCluster.of(root, 3)) {
      String topic = cluster.newTopic(1, Map.of("elastic", "true"));
      List<Message<String, String>> handled = Collections.synchronizedList(new ArrayList<>());
      var member =
          cluster.consumer().group(topic).topics(topic).handler(handled::add).concurrency(4);
      int sent = 0;
      try (var alone = cluster.consumer().topics(topic).connect();
          var one = member.start();
          var two = member.start();
          var three = member.start();
          var producer = cluster.producer().connect()) {
        var reshaping =
            CompletableFuture.runAsync(
                () -> breathe(cluster.admin(), topic, breathe(cluster.admin(), topic, 0, 3), 3));
        var read = new ArrayList<Message<String, String>>();
        while (!reshaping.isDone()) {
          for (int i = 0; i < 10; i++, sent++) {
            producer.send(topic, "key-" + sent % 97, "" + sent);
          }
          read.addAll(alone.poll(Duration.ZERO));
          Thread.sleep(1);
        }
        reshaping.join();
        int total = sent;
        read.addAll(take(alone, total - read.size()));
        assertOnceAndInOrder(read, total);
        await().atMost(Duration.ofMinutes(1)).until(() -> handled.size() >= total);
      }
      assertOnceAndInOrder(handled, sent);
      assertOnceAndInOrder(cluster.readAll(topic), sent);
    }
  }

  /** Splits a partition to this depth and merges it again. Returns what then stands for it. */
  private static int breathe(Admin admin, String topic, int partition, int depth) {
    if (depth == 0) {
      return partition;
    }
    List<Integer> halves = admin.splitPartition(topic, partition);
    return admin.mergePartitions(
        topic,
        breathe(admin, topic, halves.get(0), depth - 1),
        breathe(admin, topic, halves.get(1), depth - 1));
  }
}
