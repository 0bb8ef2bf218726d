package dev.gyre.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gyre.cli.bench.Load;
import dev.gyre.cli.bench.Result;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One system's running processes. */
record Contender(Cluster cluster, Child worker) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A worker is killed when an answer is this much later than its round should end. */
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  /** Gives the worker an order, and sleeps until it is done. */
  Optional<Result> order(Order.Step step, Order.Job job) throws IOException {
    Process process = worker.process();
    var late = new CompletableFuture<Boolean>();
    late.completeOnTimeout(true, PATIENCE.toNanos() + job.load().timeNanos(), TimeUnit.NANOSECONDS)
        .thenRun(process::destroyForcibly);
    try {
      BufferedWriter orders = process.outputWriter(UTF_8);
      BufferedReader answers = process.inputReader(UTF_8);
      orders.write(JSON.writeValueAsString(new Order(step, job)) + "\n");
      orders.flush();
      String answer = answers.readLine();
      if (answer == null) {
        throw worker.failure((late.isDone() ? "hung at " : "failed at ") + step);
      }
      return Optional.ofNullable(JSON.readValue(answer, Result.class));
    } finally {
      late.cancel(false);
    }
  }

  /** Fills the topic that has the row's name, which the row's rounds then use. */
  void fill(Row row, Load fill) throws IOException {
    Order.Job job = row.job(fill, KafkaTuning.forFilling(row.partitions()));
    order(Order.Step.ADOPT, job);
    order(Order.Step.FILL, job);
  }

  Duration cpu() {
    return cluster.cpu().plus(worker.cpu());
  }
}
