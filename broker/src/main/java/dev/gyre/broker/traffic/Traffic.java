package dev.gyre.broker.traffic;

import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.FetchTraffic;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.PartitionTraffic;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;

/**
 * The traffic of the last 10 to 20 s, or since this broker began to lead. Thread-safe, and it does
 * not block.
 */
public final class Traffic {
  static final long WINDOW_NANOS = Duration.ofSeconds(10).toNanos();

  /** How long a topic counts as used by Kafka's clients after their last write or fetch. */
  public static final Duration KAFKA_MEMORY = Duration.ofMinutes(5);

  private final LongSupplier clock;
  private final ToLongFunction<PartitionRef> logBytes;
  private final ThreadLocal<Sampler> samplers;
  private final Map<UUID, Long> kafkaNanos = new ConcurrentHashMap<>();
  private volatile Map<PartitionRef, Led> led = Map.of();
  private volatile long windowNanos;

  private record Led(int epoch, Meter meter) {}

  public Traffic(LongSupplier clock, ToLongFunction<PartitionRef> logBytes) {
    this.clock = clock;
    this.logBytes = logBytes;
    samplers = ThreadLocal.withInitial(() -> new Sampler(clock.getAsLong()));
    windowNanos = clock.getAsLong();
  }

  /** Measures the partitions that this run of the broker leads, and forgets all others. */
  public synchronized void onCluster(ClusterState state, UUID incarnation) {
    long nowNanos = advance();
    var next = new HashMap<PartitionRef, Led>();
    state
        .partitionsAt(TopicNode.Stage.IN_USE)
        .map(Stored::node)
        .filter(node -> incarnation.equals(node.leaderIncarnation()))
        .forEach(
            node -> {
              var partition = new PartitionRef(node.topic(), node.index());
              Led known = led.get(partition);
              next.put(
                  partition,
                  new Led(node.leaderEpoch(), known == null ? new Meter(nowNanos) : known.meter));
            });
    led = next;
    kafkaNanos.keySet().retainAll(state.topics().keySet());
  }

  /** Counts a valid batch. */
  public void add(PartitionRef partition, RecordBatch batch) {
    long nowNanos = advance();
    Led known = led.get(partition);
    if (known != null) {
      known.meter.add(batch.sizeInBytes());
      samplers.get().offer(batch, known.meter, nowNanos);
    }
  }

  /** Notes that one of Kafka's clients writes or reads the topic. */
  public void noteKafkaClient(UUID topic) {
    kafkaNanos.put(topic, clock.getAsLong());
  }

  public FetchTraffic.Reply read(FetchTraffic request) {
    long nowNanos = advance();
    UUID topic = request.topic();
    var partitions = new ArrayList<PartitionTraffic>();
    led.forEach(
        (partition, known) -> {
          if (topic == null || topic.equals(partition.topicId())) {
            partitions.add(
                known.meter.read(
                    partition,
                    known.epoch,
                    logBytes.applyAsLong(partition),
                    topic != null,
                    nowNanos));
          }
        });
    kafkaNanos.values().removeIf(nanos -> nowNanos - nanos > KAFKA_MEMORY.toNanos());
    return new FetchTraffic.Reply(partitions, List.copyOf(kafkaNanos.keySet()));
  }

  /** Returns the time. All meters turn together, so the sampling bounds what idle ones hold too. */
  private long advance() {
    long nowNanos = clock.getAsLong();
    if (nowNanos - windowNanos >= WINDOW_NANOS) {
      turn(nowNanos);
    }
    return nowNanos;
  }

  private synchronized void turn(long nowNanos) {
    long windows = (nowNanos - windowNanos) / WINDOW_NANOS;
    if (windows > 0) {
      long startNanos = windowNanos + windows * WINDOW_NANOS;
      led.values().forEach(known -> known.meter.turn(startNanos, windows > 1));
      windowNanos = startNanos;
    }
  }
}
