package dev.gyre.broker.traffic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.gyre.protocol.Compression;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.FetchTraffic;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.PartitionTraffic;
import dev.gyre.protocol.message.PartitionTraffic.HeavyKey;
import dev.gyre.ring.KeyPartitioner;
import dev.gyre.ring.KeyRange;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Users;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrafficTest {
  private static final UUID TOPIC = new UUID(1, 1);
  private static final UUID SELF = new UUID(2, 2);
  private static final PartitionRef PARTITION = new PartitionRef(TOPIC, 0);
  private static final int KEYS = 100_000;
  private static final double[] HARMONIC =
      IntStream.rangeClosed(1, KEYS).mapToDouble(rank -> 1.0 / rank).toArray();

  static {
    Arrays.parallelPrefix(HARMONIC, Double::sum);
  }

  private final Random random = new Random(1);
  private final RecordBatch some = batch(10, () -> "key");
  private long nanos = -Duration.ofSeconds(15).toNanos();
  private final Traffic traffic = new Traffic(() -> nanos, partition -> 0);

  @BeforeEach
  void lead() {
    ledBy(SELF);
  }

  @Test
  void aSteadyRateIsTheSameAcrossWindows() {
    for (int second = 1; second <= 45; second++) {
      write(1, some);
      assertThat(read().bytesPerSecond()).isEqualTo(some.sizeInBytes());
      assertThat(read().measuredMillis()).isBetween(Math.min(second, 10) * 1000L, 20_000L);
    }
  }

  @Test
  void aFirstBatchIsNoFlood() {
    traffic.add(PARTITION, some);
    nanos += 1_000_000;
    assertThat(read().bytesPerSecond()).isEqualTo(some.sizeInBytes());
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 27, 86_400})
  void aPauseLeavesNothingAndCountsAsMeasured(int seconds) {
    write(15, some);
    pass(seconds);
    assertThat(read().bytesPerSecond()).isZero();
    assertThat(read().heavyKeys()).isEmpty();
    assertThat(read().measuredMillis()).isBetween(10_000L, 20_000L);
    write(20, some);
    assertThat(read().bytesPerSecond()).isEqualTo(some.sizeInBytes());
  }

  @Test
  void aLeaderThatReturnsMeasuresAfresh() {
    write(13, some);
    ledBy(new UUID(3, 3));
    write(1, some);
    assertThat(traffic.read(new FetchTraffic(TOPIC)).partitions()).isEmpty();
    ledBy(SELF);
    pass(8);
    assertThat(read().measuredMillis()).isEqualTo(8_000);
    assertThat(read().bytesPerSecond()).isZero();
  }

  @Test
  void theHeaviestOfZipfKeysAreNamedWithTheirShares() {
    for (int second = 0; second < 15; second++) {
      write(1, batch(4_000, this::zipfKey));
    }
    List<HeavyKey> heavy = read().heavyKeys();
    assertThat(heavy).extracting(TrafficTest::text).startsWith("000001", "000002");
    assertThat(heavy.get(0).share()).isCloseTo(1 / HARMONIC[KEYS - 1], within(0.015));
    assertThat(heavy.get(1).share()).isCloseTo(0.5 / HARMONIC[KEYS - 1], within(0.015));
    long median = read().median();
    assertThat(
            Stream.generate(this::zipfKey).limit(10_000).filter(key -> point(key) < median).count())
        .isBetween(4_300L, 5_700L);
  }

  @Test
  void sampledRecordsWeighAsMuchAsThoseThatTheyStandFor() {
    RecordBatch quiet = batch(5_000, () -> "quiet");
    RecordBatch flood = batch(10, () -> "flood");
    write(10, quiet);
    // Five times what is looked at.
    write(3, Stream.generate(() -> flood).limit(5_000).toArray(RecordBatch[]::new));
    assertThat(read().heavyKeys()).extracting(TrafficTest::text).containsExactly("flood", "quiet");
    assertThat(read().heavyKeys().get(0).share()).isCloseTo(0.75, within(0.04));
  }

  @Test
  void recordsWithoutKeysCountInTheWholeAndGiveNoCut() {
    write(3, batch(100, () -> null));
    assertThat(read().bytesPerSecond()).isPositive();
    assertThat(read().heavyKeys()).isEmpty();
    assertThat(read().median()).isEqualTo(PartitionTraffic.NO_CUT);
    write(1, batch(100, () -> "k"));
    assertThat(read().heavyKeys().get(0).share()).isCloseTo(0.25, within(0.01));
    assertThat(read().median()).isEqualTo(PartitionTraffic.NO_CUT);
  }

  @Test
  void longKeysWithOneStartStayApart() {
    String start = "x".repeat(HeavyKey.MAX_PREFIX_BYTES);
    write(1, batch(30, () -> start + "a"), batch(10, () -> start + "b"));
    assertThat(read().heavyKeys()).extracting(HeavyKey::share).containsExactly(0.75, 0.25);
    assertThat(read().heavyKeys()).extracting(TrafficTest::text).containsOnly(start);
    assertThat(read().heavyKeys()).extracting(HeavyKey::length).containsOnly(start.length() + 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"whale", "giant", "titan"})
  void twoSplitsIsolateADominantKey(String dominant) {
    long point = point(dominant);
    KeyRange range = KeyRange.whole(0);
    for (int split = 0; split < 2; split++) {
      KeyRange now = range;
      var keys =
          Stream.generate(() -> random.nextInt(10) < 6 ? dominant : "k" + random.nextInt(KEYS))
              .filter(key -> now.contains(point(key)))
              .iterator();
      pass(20);
      write(1, batch(5_000, keys::next));
      long cut = read().median();
      range = point < cut ? new KeyRange(0, now.from(), cut) : new KeyRange(0, cut, now.to());
    }
    assertThat(range).isEqualTo(new KeyRange(0, point, point + 1));
  }

  private String zipfKey() {
    int rank = -Arrays.binarySearch(HARMONIC, random.nextDouble(HARMONIC[KEYS - 1]));
    return Integer.toString(1_000_000 + rank).substring(1);
  }

  /** Writes all the batches in each of the seconds. */
  private void write(int seconds, RecordBatch... batches) {
    for (int i = 0; i < seconds; i++) {
      Stream.of(batches).forEach(batch -> traffic.add(PARTITION, batch));
      pass(1);
    }
  }

  private void pass(int seconds) {
    nanos += Duration.ofSeconds(seconds).toNanos();
  }

  private PartitionTraffic read() {
    return traffic.read(new FetchTraffic(TOPIC)).partitions().get(0);
  }

  private void ledBy(UUID incarnation) {
    var topic = new TopicNode(TOPIC, "t", 1, 1, Map.of(), false, TopicNode.Stage.IN_USE);
    var leader = BindingNode.first(1, incarnation, incarnation, "", 0);
    var node = PartitionNode.first(TOPIC, 0, List.of(1), leader, List.of(), 1);
    traffic.onCluster(
        new ClusterState(
            0,
            0,
            TOPIC,
            null,
            null,
            null,
            null,
            null,
            Map.of(),
            Map.of(),
            Map.of(TOPIC, new Stored<>(topic, 0)),
            Map.of(TOPIC, List.of(new Stored<>(node, 0))),
            List.of(),
            Users.NONE),
        SELF);
  }

  private static RecordBatch batch(int records, Supplier<String> keys) {
    var writer = new BatchWriter(ByteBuffer.allocate(100 + 250 * records));
    for (int i = 0; i < records; i++) {
      String key = keys.get();
      writer.append(0, key == null ? null : key.getBytes(UTF_8), new byte[100], new byte[0][]);
    }
    return writer.finish(Compression.NONE);
  }

  private static long point(String key) {
    return KeyPartitioner.point(key.getBytes(UTF_8));
  }

  private static String text(HeavyKey key) {
    return UTF_8.decode(key.prefix().duplicate()).toString();
  }
}
