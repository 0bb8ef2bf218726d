package dev.gyre.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gyre.bench.Order.Job;
import dev.gyre.cli.bench.CommitRound;
import dev.gyre.cli.bench.ConsumeRound;
import dev.gyre.cli.bench.Driver;
import dev.gyre.cli.bench.GroupConsumeRound;
import dev.gyre.cli.bench.GroupDriver;
import dev.gyre.cli.bench.GyreDriver;
import dev.gyre.cli.bench.JoinRound;
import dev.gyre.cli.bench.LatencyRound;
import dev.gyre.cli.bench.ProduceRound;
import dev.gyre.cli.bench.Result;
import dev.gyre.cli.bench.Round;
import dev.gyre.cli.bench.StallRound;
import dev.gyre.cli.bench.Written;
import dev.gyre.client.Credentials;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import org.jspecify.annotations.Nullable;

/**
 * The process that runs one system's clients, for a whole run so that it stays warm. It answers
 * each {@link Order} on standard input with a line of JSON, and exits on the first failure.
 */
public final class Worker {
  /** A topic with more partitions takes seconds to make, so it serves several rounds. */
  private static final int MAX_PARTITIONS_OF_FRESH_TOPIC = 100;

  private static final long MAX_REUSED_TOPIC_BYTES = 4_000_000_000L;

  private static final int MANY_GROUPS = 8;

  /** The golden ratio, which spreads any few rounds in a row evenly over a heartbeat's interval. */
  private static final double PHASE_STEP = 0.618_034;

  private final Side side;
  private final String servers;
  private int topicsMade;
  private int roundsMade;
  private long topicBytes;
  private @Nullable String topic;
  private @Nullable Written filled;
  private @Nullable Driver roundDriver;
  private @Nullable Round round;

  private Worker(Side side, String servers) {
    this.side = side;
    this.servers = servers;
  }

  /** Takes the name of the system whose clients it runs, and the servers' address. */
  public static void main(String[] args) throws IOException {
    var worker = new Worker(Side.valueOf(args[0]), args[1]);
    var json = new ObjectMapper();
    var orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = orders.readLine(); line != null; line = orders.readLine()) {
      System.out.println(json.writeValueAsString(worker.obey(json.readValue(line, Order.class))));
    }
  }

  private @Nullable Result obey(Order order) {
    Job job = order.job();
    switch (order.step()) {
      case ADOPT -> topic = job.row();
      case FILL -> {
        try (Driver driver = driver(job)) {
          filled = Written.fill(driver, topic(driver, job), job.load());
        }
      }
      case VERIFY_FILL -> {
        try (Driver driver = driver(job)) {
          requireNonNull(filled).verify(driver);
        }
      }
      case PREPARE -> prepare(job);
      case BEGIN -> requireNonNull(round).begin();
      case LAP -> {
        return requireNonNull(round).lap();
      }
      case RUN -> {
        Result result = requireNonNull(round).run();
        topicBytes += result.bytes();
        return result;
      }
      case VERIFY -> requireNonNull(round).verify();
      case FINISH -> finish(job);
      case END_ROW -> {
        try (Driver driver = driver(job)) {
          deleteTopic(driver);
        }
      }
    }
    return null;
  }

  private void prepare(Job job) {
    GroupDriver driver = driver(job);
    roundsMade++;
    roundDriver = driver;
    round =
        switch (job.work()) {
          case PRODUCE -> new ProduceRound(driver, topic(driver, job), job.load());
          case CONSUME -> new ConsumeRound(driver, requireNonNull(filled), job.load());
          case GROUP_CONSUME ->
              new GroupConsumeRound(
                  driver, "readers-" + roundsMade, requireNonNull(filled), job.load());
          case COMMIT -> new CommitRound(driver, topic(driver, job), 1, job.load());
          case COMMIT_MANY -> new CommitRound(driver, topic(driver, job), MANY_GROUPS, job.load());
          case MEMBER_JOIN ->
              new JoinRound(driver, topic(driver, job), job.load(), roundsMade * PHASE_STEP % 1);
          case LATENCY -> new LatencyRound(driver, topic(driver, job), job.load());
          case KILL, FREEZE, RESTART, JOIN, GROW, SPLIT ->
              new StallRound(driver, topic(driver, job), job.load());
          case MOVE, PLAN -> throw new IllegalArgumentException(job.row() + " has no clients.");
        };
    // The last round's garbage and this one's long-lived buffers are no work of the timed part.
    System.gc();
  }

  private void finish(Job job) {
    requireNonNull(round).close();
    round = null;
    try (Driver driver = requireNonNull(roundDriver)) {
      boolean reusable =
          job.partitions() > MAX_PARTITIONS_OF_FRESH_TOPIC && topicBytes < MAX_REUSED_TOPIC_BYTES;
      // A topic that lives through the faults shows whether the cluster has recovered from them.
      if (filled == null && !reusable && !job.work().isFault()) {
        deleteTopic(driver);
      }
    }
  }

  private GroupDriver driver(Job job) {
    return side == Side.GYRE
        ? new GyreDriver(
            servers, Credentials.none(), "future".equals(job.settings().get("completion")))
        : new KafkaDriver(servers, job.settings());
  }

  private String topic(Driver driver, Job job) {
    if (topic == null) {
      topicsMade++;
      topic = "bench-" + topicsMade;
      topicBytes = 0;
      driver.createTopic(topic, job.partitions(), job.replicas());
    }
    return topic;
  }

  private void deleteTopic(Driver driver) {
    if (topic != null) {
      driver.deleteTopic(topic);
    }
    topic = null;
    filled = null;
  }
}
