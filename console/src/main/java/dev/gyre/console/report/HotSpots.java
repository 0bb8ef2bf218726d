package dev.gyre.console.report;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingLong;

import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.client.TopicTraffic;
import dev.gyre.protocol.message.PartitionTraffic.HeavyKey;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a topic's traffic goes, busiest first. A share is of all that was measured, from 0 to 1,
 * and it is -1 where the rate is. It does no I/O.
 */
public record HotSpots(
    String name,
    long bytesPerSecond,
    List<Partition> partitions,
    List<Key> keys,
    List<Broker> brokers) {
  private static final double HOT_OVER_MEAN = 1.5;

  /**
   * A partition that takes records.
   *
   * @param singleKey whether one key has most of its bytes
   */
  public record Partition(
      int id,
      int leader,
      long bytesPerSecond,
      double share,
      boolean hot,
      boolean singleKey,
      @Nullable String problem) {}

  /**
   * A heavy key. Both its forms hold only the start of a long one.
   *
   * @param length of all of it, in bytes
   */
  public record Key(
      String key,
      String keyBase64,
      int length,
      int partition,
      double shareOfPartition,
      double share) {
    public String quoted() {
      return '"'
          + key
          + '"'
          + (length > HeavyKey.MAX_PREFIX_BYTES ? "... (" + length + " bytes)" : "");
    }
  }

  /** A broker, with the number of the topic's partitions that it leads. */
  public record Broker(int id, int leaders, long bytesPerSecond, double share) {}

  public static HotSpots of(TopicTraffic traffic) {
    List<TopicTraffic.Partition> measured =
        traffic.partitions().stream().filter(partition -> partition.problem() == null).toList();
    long total = sum(measured);
    // A topic's only partition is where all of its traffic meets.
    double limit =
        traffic.partitions().size() == 1 ? 0 : HOT_OVER_MEAN * total / Math.max(1, measured.size());
    TopicSettings settings = TopicSettings.stored(traffic.settings());
    double hotAbove =
        settings.elastic() ? Math.min(limit, (double) settings.scaling().splitAbove()) : limit;
    return new HotSpots(
        traffic.name(),
        total,
        traffic.partitions().stream()
            .sorted(comparingLong(partition -> -partition.bytesPerSecond()))
            .map(partition -> partition(partition, hotAbove, total))
            .toList(),
        measured.stream()
            .flatMap(
                partition -> partition.heavyKeys().stream().map(key -> key(key, partition, total)))
            .sorted(comparingDouble(key -> -key.share))
            .toList(),
        traffic.brokers().stream()
            .map(id -> broker(id, traffic.partitions(), total))
            .sorted(comparingLong(broker -> -broker.bytesPerSecond))
            .toList());
  }

  private static Partition partition(
      TopicTraffic.Partition partition, double hotAbove, long total) {
    return new Partition(
        partition.id(),
        partition.leader(),
        partition.bytesPerSecond(),
        share(partition.bytesPerSecond(), total),
        partition.bytesPerSecond() > hotAbove,
        partition.heavyKeys().stream().anyMatch(key -> key.share() > 0.5),
        partition.problem());
  }

  private static Key key(HeavyKey key, TopicTraffic.Partition partition, long total) {
    byte[] prefix = new byte[key.prefix().remaining()];
    key.prefix().duplicate().get(prefix);
    return new Key(
        KeyText.of(prefix),
        Base64.getEncoder().encodeToString(prefix),
        key.length(),
        partition.id(),
        key.share(),
        key.share() * share(partition.bytesPerSecond(), total));
  }

  private static Broker broker(int id, List<TopicTraffic.Partition> all, long total) {
    List<TopicTraffic.Partition> led =
        all.stream().filter(partition -> partition.leader() == id).toList();
    long rate = led.stream().anyMatch(partition -> partition.problem() != null) ? -1 : sum(led);
    return new Broker(id, led.size(), rate, share(rate, total));
  }

  private static long sum(List<TopicTraffic.Partition> partitions) {
    return partitions.stream().mapToLong(TopicTraffic.Partition::bytesPerSecond).sum();
  }

  private static double share(long rate, long total) {
    return rate < 0 ? -1 : (double) rate / Math.max(1, total);
  }
}
