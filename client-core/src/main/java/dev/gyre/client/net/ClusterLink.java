package dev.gyre.client.net;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.client.Credentials;
import dev.gyre.client.net.BrokerRota.Contact;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.FetchBrokers;
import dev.gyre.protocol.message.FetchMetadata;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.Order;
import dev.gyre.protocol.message.Request;
import dev.gyre.protocol.wire.EventLoops;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A client's way into a cluster: its I/O thread, and its connections to the brokers. Methods that
 * return a future are for the I/O thread and try once. Those that take a deadline are for other
 * threads: they block, and retry passing faults.
 */
public final class ClusterLink implements AutoCloseable {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  private static final int RELEARN_SECONDS = 10;

  private final EventLoopGroup group;
  private final EventLoop loop;
  private final List<Address> seeds;
  private final Greeter greeter;
  private final Map<Line, Connection> connections = new HashMap<>();
  private final BrokerRota rota;
  private Connection.Pushes pushes = Connection.Pushes.IGNORE;
  private volatile boolean closed;

  /** That of the first broker to answer. An address may come to be another cluster's. */
  private @Nullable UUID clusterId;

  private ClusterLink(List<Address> seeds, Credentials credentials, String name) {
    greeter = new Greeter(credentials);
    this.seeds = seeds;
    rota = new BrokerRota(seeds, this::contactWith);
    group = EventLoops.start(1, name, /* daemon= */ true);
    loop = group.next();
    loop.scheduleWithFixedDelay(this::learnBrokers, RELEARN_SECONDS, RELEARN_SECONDS, SECONDS);
  }

  /** Tries all the seeds at once, and throws {@link GyreException} if none of them is a broker. */
  public static ClusterLink connect(
      List<Address> seeds, Credentials credentials, String threadName) {
    var link = new ClusterLink(seeds, credentials, threadName);
    try {
      link.once(Deadline.after(CONNECT_TIMEOUT), link::greetSeeds);
      return link;
    } catch (RuntimeException e) {
      link.close();
      throw e;
    }
  }

  public EventLoop loop() {
    return loop;
  }

  /** Names the receiver of what brokers push, on every connection. */
  public void onPush(Connection.Pushes receiver) {
    loop.execute(() -> pushes = receiver);
  }

  /** The first connection to an address, which is opened if there is none. */
  public CompletableFuture<Connection> connection(Address address) {
    return connection(new Line(address, 0));
  }

  CompletableFuture<Connection> connection(Line line) {
    if (closed) {
      return CompletableFuture.failedFuture(closedFailure());
    }
    Connection known = connections.get(line);
    if (known != null) {
      return known.ready();
    }
    var opened = new Connection(loop, greeter, line, (from, frame) -> pushes.accept(from, frame));
    connections.put(line, opened);
    opened.closed().thenRun(() -> forget(line));
    return opened.ready();
  }

  /** Asks whichever broker answers. A change goes to one only, which has just been heard from. */
  public <R extends Control> CompletableFuture<R> askAny(Request<R> request) {
    if (request instanceof Order) {
      return canvass(new FetchBrokers()).thenCompose(awake -> sendChange(awake.from(), request));
    }
    return canvass(request).thenApply(Canvass.Answer::reply);
  }

  /**
   * Asks something that is much work to answer. It goes to a broker that has just been heard from,
   * and to another only when that one fails or outlasts the patience.
   */
  public <R extends Control> CompletableFuture<R> askPatiently(
      Request<R> request, Duration patience) {
    return canvass(new FetchBrokers())
        .thenCompose(awake -> canvass(request, patience))
        .thenApply(Canvass.Answer::reply);
  }

  /** Asks one broker something that any could answer at once, and notes how it does. */
  <R extends Control> CompletableFuture<R> ask(Address broker, Request<R> request) {
    rota.onAsked(broker, System.nanoTime());
    return connection(broker)
        .thenCompose(connection -> connection.request(request))
        .thenApply(reply -> checkCluster(broker, reply))
        .whenComplete(
            (reply, failure) -> {
              rota.onSettled(broker);
              if (reply instanceof Metadata metadata) {
                rota.learn(Route.addressesOf(metadata).values());
              } else if (failure != null && GyreException.from(failure).code().isPassing()) {
                rota.askLast(broker);
              }
            });
  }

  /** Takes the result on the I/O thread, once the answers are in or the time is up. */
  <T> CompletableFuture<T> after(
      CompletableFuture<Void> answered, Duration limit, Supplier<T> result) {
    Future<?> timer = loop.schedule(() -> answered.complete(null), limit.toNanos(), NANOSECONDS);
    return answered.thenApply(
        done -> {
          timer.cancel(false);
          return result.get();
        });
  }

  BrokerRota rota() {
    return rota;
  }

  /** Finds a topic's owners. It fails with {@code UNKNOWN_TOPIC} if there is no such topic. */
  public CompletableFuture<Route> lookUp(String topic, boolean createMissing) {
    return askAny(new FetchMetadata(List.of(topic), createMissing))
        .thenApply(
            metadata ->
                Route.allOf(metadata).stream()
                    .findAny()
                    .orElseThrow(
                        () ->
                            new GyreException(
                                ErrorCode.UNKNOWN_TOPIC,
                                "There is no topic %1$s. `gyre topic create %1$s` creates it."
                                    .formatted(topic))));
  }

  /** Looks a topic up again, and merges that into its route. A re-created topic is unknown. */
  CompletableFuture<Route> refresh(Route stale, boolean confirmed) {
    String name = stale.topic().name();
    return canvass(new FetchMetadata(List.of(name), false, confirmed))
        .thenApply(
            answer -> {
              Route fresh =
                  Route.allOf(answer.reply()).stream()
                      .filter(told -> told.topic().id().equals(stale.topic().id()))
                      .map(stale::merge)
                      .findAny()
                      .orElseThrow(
                          () ->
                              new GyreException(
                                  ErrorCode.UNKNOWN_TOPIC, "Topic " + name + " has been deleted."));
              if (fresh.epochSum() == stale.epochSum()) {
                // This broker may be the one that is behind.
                rota.askLast(answer.from());
              }
              return fresh;
            });
  }

  /** Runs the attempt on the I/O thread until it succeeds, fails for good or runs out of time. */
  public <T> T retry(Deadline deadline, Supplier<CompletableFuture<T>> attempt) {
    var backoff = new Backoff();
    GyreException passing = null;
    do {
      try {
        return once(deadline, attempt);
      } catch (GyreException e) {
        if (e.code().isPassing()) {
          passing = e;
        } else if (e.code() != ErrorCode.TIMED_OUT || passing == null) {
          // A last try that ran out of time says less than the fault before it.
          throw e;
        }
      }
    } while (backoff.pause(deadline));
    throw new GyreException(
        ErrorCode.TIMED_OUT,
        "Gave up after " + Deadline.format(deadline.timeout()) + ". " + passing.getMessage(),
        passing);
  }

  /** Runs the attempt on the I/O thread, and waits for its result. */
  public <T> T once(Deadline deadline, Supplier<CompletableFuture<T>> attempt) {
    try {
      return CompletableFuture.supplyAsync(attempt, loop)
          .thenCompose(result -> result)
          .get(deadline.remainingNanos(), NANOSECONDS);
    } catch (ExecutionException e) {
      // A new exception has the caller's stack.
      GyreException cause = GyreException.from(e);
      throw new GyreException(cause.code(), String.valueOf(cause.getMessage()), cause);
    } catch (TimeoutException e) {
      throw new GyreException(
          ErrorCode.TIMED_OUT,
          "The cluster did not answer within " + Deadline.format(deadline.timeout()) + ".",
          e);
    } catch (InterruptedException e) {
      throw GyreException.interrupted("the cluster", e);
    } catch (RejectedExecutionException e) {
      throw closedFailure();
    }
  }

  /** Fails what is unanswered, and returns once the I/O thread has ended. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    greeter.close();
    loop.execute(
        () -> List.copyOf(connections.values()).forEach(open -> open.close(closedFailure())));
    group.shutdownGracefully(0, 5, SECONDS).awaitUninterruptibly(5, SECONDS);
  }

  private <R extends Control> CompletableFuture<Canvass.Answer<R>> canvass(Request<R> request) {
    return canvass(request, Duration.ofMillis(BrokerRota.SLOW_MILLIS));
  }

  /** Whoever answers is asked first next time, so that a client sees its own changes. */
  private <R extends Control> CompletableFuture<Canvass.Answer<R>> canvass(
      Request<R> request, Duration patience) {
    return Canvass.start(
            loop, rota.inOrder(System.nanoTime()), patience, broker -> ask(broker, request))
        .thenApply(
            answer -> {
              if (answer.reply() instanceof Metadata metadata && metadata.controllerId() < 0) {
                // It may be cut off from ZooKeeper.
                rota.askLast(answer.from());
              } else {
                rota.askFirst(answer.from());
              }
              return answer;
            });
  }

  /** A lost reply is no passing fault: a repeat could not tell its own effect from another's. */
  private <R extends Control> CompletableFuture<R> sendChange(Address broker, Request<R> change) {
    return connection(broker)
        .thenCompose(
            connection ->
                connection
                    .request(change)
                    .exceptionally(
                        failure -> {
                          GyreException cause = GyreException.from(failure);
                          if (cause.code().isPassing()) {
                            rota.askLast(broker);
                          }
                          throw connection.closed().isDone()
                              ? new GyreException(
                                  ErrorCode.UNANSWERED, String.valueOf(cause.getMessage()), cause)
                              : cause;
                        }));
  }

  private CompletableFuture<Void> greetSeeds() {
    return Seeds.firstToAnswer(seeds, seed -> ask(seed, new FetchBrokers()))
        .thenAccept(rota::askFirst);
  }

  private <R extends Control> R checkCluster(Address broker, R reply) {
    if (reply instanceof Metadata metadata) {
      clusterId = clusterId == null ? metadata.clusterId() : clusterId;
      if (!clusterId.equals(metadata.clusterId())) {
        throw new GyreException(
            ErrorCode.INCOMPATIBLE_PEER,
            "The broker at "
                + broker
                + " belongs to another cluster than the one that this client connected to.");
      }
    }
    return reply;
  }

  /**
   * A client that has no trouble makes no lookups, and would not hear of the brokers that it may
   * need.
   */
  private void learnBrokers() {
    connections.keySet().stream()
        .filter(line -> line.number() == 0)
        .findAny()
        .ifPresent(line -> ask(line.address(), new FetchBrokers()));
  }

  private Contact contactWith(Address broker) {
    Connection first = connections.get(new Line(broker, 0));
    if (first == null) {
      return Contact.NONE;
    }
    return first.ready().isDone() ? Contact.OPEN : Contact.UNGREETED;
  }

  private void forget(Line line) {
    connections.remove(line);
    rota.onClosed(line.address());
  }

  private static GyreException closedFailure() {
    return new GyreException(ErrorCode.CLOSED, "The client is closed.");
  }
}
