package dev.gyre.system.process;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Admin;
import dev.gyre.client.Serdes;
import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Position;
import dev.gyre.producer.Producer;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.system.process.History.Entry;
import dev.gyre.system.process.History.Place;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Records a {@link History} on a new topic. Two producers, a consumer that reads along and an
 * observer for each broker have a thread each.
 */
final class Traffic implements AutoCloseable {
  static final List<Integer> PARTITIONS = List.of(0, 1, 2, 3, 4, 5);

  private static final int PRODUCERS = 2;
  private static final int KEYS = 101;
  private static final int BURST = 5;
  private static final String PADDING = " ".repeat(200);

  private final Deployment cluster;
  private final String topic;
  private final UUID topicId;
  private final List<Integer> roots;
  private final boolean elastic;
  private final Roles roles;
  private final History history = new History();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> producers = new ArrayList<>();
  private final List<Future<?>> readers = new ArrayList<>();

  /** By partition, the last record that the tailing consumer got. */
  private final Map<Integer, Entry> tail = new ConcurrentHashMap<>();

  private final AtomicLong longestStallNanos = new AtomicLong();
  private final AtomicInteger handledByGroup = new AtomicInteger();
  private volatile boolean sending;
  private volatile boolean reading;

  /** With a replica on every broker. */
  Traffic(Deployment cluster, String topic) {
    this(cluster, topic, cluster.ids().size());
  }

  Traffic(Deployment cluster, String topic, int replicas) {
    this(cluster, topic, PARTITIONS.size(), replicas, Map.of());
  }

  /** Returns once records flow through a settled cluster. */
  Traffic(
      Deployment cluster,
      String topic,
      int partitions,
      int replicas,
      Map<String, String> settings) {
    roots = IntStream.range(0, partitions).boxed().toList();
    elastic = settings.containsKey("elastic");
    this.cluster = cluster;
    this.topic = topic;
    try (var admin = Admin.connect(cluster.servers())) {
      admin.createTopic(topic, partitions, replicas, settings);
      topicId = admin.describeTopic(topic).id();
    }
    roles = new Roles(cluster, topic);
    start();
    awaitRecovery();
  }

  static Entry entry(int partition, long offset, String key, String value) {
    return new Entry(new Place(partition, offset), key, Integer.parseInt(value.strip()));
  }

  Roles roles() {
    return roles;
  }

  /** Connects new clients. After a {@link #stop}, the consumer goes on where it was. */
  void start() {
    sending = true;
    reading = true;
    for (int producer = 0; producer < PRODUCERS; producer++) {
      String keyPrefix = "producer-" + producer + "-key-";
      producers.add(spawn(() -> send(keyPrefix)));
    }
    readers.add(spawn(() -> consume("the tailing consumer", tail, () -> reading)));
    cluster.ids().forEach(this::startObserver);
  }

  /**
   * Adds a member to a group, which commits after each poll. What its members handle is one
   * reading.
   */
  void startMember() {
    readers.add(spawn(this::consumeInGroup));
  }

  void startObserver(int broker) {
    readers.add(spawn(() -> observe(broker)));
  }

  /**
   * The longest that a send has waited for its outcome, of those that had one since the last call.
   */
  Duration takeLongestStall() {
    return Duration.ofNanos(longestStallNanos.getAndSet(0));
  }

  /** Waits for every send's outcome and for the consumer to catch up, and closes the clients. */
  void stop() throws Exception {
    sending = false;
    join(producers);
    reading = false;
    join(readers);
  }

  /**
   * Waits until every partition that is not sealed has delivered a record that was sent after this
   * call.
   */
  void awaitProgress() {
    // The lineage comes from ZooKeeper, which other tests stop.
    awaitProgress(elastic ? roles.lineage().leaves() : roots);
  }

  void awaitProgress(List<Integer> partitions) {
    int mark = mark();
    Patience.await("progress on partitions " + partitions)
        .failFast(this::rethrowFailure)
        .until(() -> progressSince(mark), advanced -> advanced.containsAll(partitions));
  }

  /** Demands progress again and again, for at least this long. */
  void keepFlowing(List<Integer> partitions, Duration time) {
    long start = System.nanoTime();
    while (System.nanoTime() - start < time.toNanos()) {
      awaitProgress(partitions);
    }
    awaitProgress(partitions);
  }

  /** The number of the next send. */
  int mark() {
    return history.sendCount();
  }

  /** The partitions that have delivered a record which was sent after the mark. */
  List<Integer> progressSince(int mark) {
    return tail.keySet().stream()
        .sorted()
        .filter(partition -> tail.get(partition).number() >= mark)
        .toList();
  }

  /** Waits until records flow, all replicas are in sync, and the preferred ones lead. */
  void awaitRecovery() {
    awaitProgress();
    roles.awaitSettled();
    awaitProgress();
  }

  /** Ends the history with what a new consumer and each directory hold, and checks it. */
  void verify() throws Exception {
    awaitRecovery();
    stop();
    roles.awaitSettled();
    join(List.of(spawn(() -> consume("a new consumer", new ConcurrentHashMap<>(), () -> false))));
    readDirectories();
    assertThat(HistoryChecker.check(history)).isEmpty();
  }

  @Override
  public void close() {
    sending = false;
    reading = false;
    threads.shutdownNow();
    roles.close();
  }

  /**
   * No broker need hold the whole topic, so the n-th replicas of all partitions are one reading.
   */
  private void readDirectories() {
    Map<Integer, StoredLog> logs = new HashMap<>();
    List<Roles.Partition> partitions = roles.partitions();
    for (int rank = 0; rank < partitions.get(0).replicas().size(); rank++) {
      var brokers = new ArrayList<Integer>();
      var entries = new ArrayList<Entry>();
      var checksums = new HashMap<Integer, Long>();
      for (Roles.Partition partition : partitions) {
        int broker = partition.replicas().get(rank);
        StoredLog log = logs.computeIfAbsent(broker, id -> StoredLog.read(cluster.data(id), topic));
        brokers.add(broker);
        log.entries().stream()
            .filter(e -> e.place().partition() == partition.id())
            .forEach(entries::add);
        checksums.put(partition.id(), log.checksums().get(partition.id()));
      }
      history.read("the directories of brokers " + brokers + ", by partition,", entries);
      history.stored(rank, checksums);
    }
  }

  private void send(String keyPrefix) throws InterruptedException {
    try (var producer =
        Producer.builder(cluster.servers(), Serdes.string(), Serdes.string()).connect()) {
      for (int count = 0; sending; count++) {
        String key = keyPrefix + count % KEYS;
        int number = history.sending(key);
        long start = System.nanoTime();
        producer.send(
            topic,
            key,
            number + PADDING,
            (receipt, failure) -> {
              longestStallNanos.accumulateAndGet(System.nanoTime() - start, Math::max);
              if (failure == null) {
                history.acknowledged(number, new Place(receipt.partition(), receipt.offset()));
              } else {
                history.failed(number, failure.getMessage());
              }
            });
        if (count % BURST == 0) {
          // Keeps requests in flight nearly always, and leaves a restarting broker some CPU.
          Thread.sleep(4);
        }
      }
    }
  }

  /** Reads on from the given records while more may come, and then to the partitions' ends. */
  private void consume(String reader, Map<Integer, Entry> last, BooleanSupplier moreMayCome) {
    try (var consumer =
        Consumer.builder(cluster.servers(), Serdes.string(), Serdes.string())
            .topics(topic)
            .connect()) {
      last.forEach(
          (partition, entry) ->
              consumer.seek(
                  new TopicPartition(topic, partition),
                  Position.offset(entry.place().offset() + 1)));
      do {
        List<Entry> entries = poll(consumer);
        history.read(reader, entries);
        entries.forEach(entry -> last.put(entry.place().partition(), entry));
      } while (moreMayCome.getAsBoolean() || !isAtEnd(consumer));
    }
  }

  private void consumeInGroup() {
    try (var consumer =
        Consumer.builder(cluster.servers(), Serdes.string(), Serdes.string())
            .group("readers")
            .topics(topic)
            .connect()) {
      while ((reading || handledByGroup.get() < history.sendCount()) && !threads.isShutdown()) {
        List<Entry> entries = poll(consumer);
        history.read("the group", entries);
        handledByGroup.addAndGet(entries.size());
        consumer.commit();
      }
    }
  }

  private static List<Entry> poll(Consumer<String, String> consumer) {
    return consumer.poll(Duration.ofMillis(50)).stream()
        .map(m -> entry(m.partition(), m.offset(), m.key(), m.value()))
        .toList();
  }

  private static boolean isAtEnd(Consumer<?, ?> consumer) {
    return consumer.endOffsets().entrySet().stream()
        .allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
  }

  private void observe(int broker) throws InterruptedException {
    var partitions = roots.stream().map(index -> new PartitionRef(topicId, index)).toList();
    try (var observer = new EndObserver(cluster, broker, partitions, history)) {
      while (reading) {
        observer.observe();
        Thread.sleep(20);
      }
    }
  }

  private interface Job {
    void run() throws InterruptedException;
  }

  private Future<?> spawn(Job job) {
    return threads.submit(
        () -> {
          job.run();
          return job;
        });
  }

  private static void join(List<Future<?>> jobs) throws Exception {
    for (Future<?> job : jobs) {
      job.get(Patience.LIMIT.toSeconds(), SECONDS);
    }
  }

  private void rethrowFailure() throws Exception {
    join(Stream.concat(producers.stream(), readers.stream()).filter(Future::isDone).toList());
  }
}
