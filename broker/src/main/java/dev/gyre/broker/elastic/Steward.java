package dev.gyre.broker.elastic;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.cluster.ClusterView;
import dev.gyre.broker.cluster.Topic;
import dev.gyre.broker.peer.TrafficSurvey;
import dev.gyre.broker.peer.TrafficSurvey.Findings;
import dev.gyre.zookeeper.ClusterState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Surveys the traffic in rounds, and tends every elastic topic, while this broker is the
 * controller. Its thread starts with the first such topic, and rests when there is none.
 * Thread-safe.
 */
public final class Steward implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Steward.class);
  private static final int LOOKS_PER_STREAK = 4;

  /** With two surveys that wait for a silent broker, a round stays within a full measurement. */
  private static final long MAX_PAUSE_MILLIS = 2_000;

  private final Cluster cluster;
  private final TrafficSurvey survey;
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1,
          task -> {
            var steward = new Thread(task, "gyre-steward");
            steward.setDaemon(true);
            return steward;
          },
          new ThreadPoolExecutor.DiscardPolicy());

  // Guarded by this.
  private ClusterView latest;
  private boolean onRounds;

  // Owned by the thread. What was seen in an earlier term as controller counts for nothing.
  private Map<UUID, Ward> wards = Map.of();
  private long controllerEpoch;

  public Steward(Cluster cluster, TrafficSurvey survey) {
    this.cluster = cluster;
    this.survey = survey;
    latest = cluster.view();
  }

  /** It does not block. */
  public synchronized void apply(ClusterView view) {
    latest = view;
    if (!onRounds && !inCare(view).isEmpty()) {
      onRounds = true;
      thread.execute(this::makeRound);
    }
  }

  /** An order that has been given may still be carried out. */
  @Override
  public void close() {
    thread.shutdownNow();
  }

  private synchronized ClusterView latest() {
    return latest;
  }

  private void makeRound() {
    CompletableFuture.completedFuture(null)
        .thenCompose(now -> survey.ask(null))
        .thenComposeAsync(this::tendAll, thread)
        .whenCompleteAsync(
            (done, failure) -> {
              if (failure != null) {
                LOG.warn("A look at the elastic topics has failed, and will be repeated.", failure);
              }
              planNextRound();
            },
            thread);
  }

  private CompletableFuture<Void> tendAll(Findings findings) {
    ClusterView view = latest();
    long epoch = view.standing().state().controller().node().epoch();
    Map<UUID, Ward> known = epoch == controllerEpoch ? wards : Map.of();
    controllerEpoch = epoch;
    wards = new HashMap<>();
    long nowNanos = System.nanoTime();
    return CompletableFuture.allOf(
        inCare(view).stream()
            .map(
                topic -> {
                  Ward ward = known.get(topic.id());
                  ward =
                      ward != null ? ward : new Ward(topic.name(), survey, cluster.admin(), thread);
                  wards.put(topic.id(), ward);
                  return ward.tend(view, topic, findings, nowNanos);
                })
            .toArray(CompletableFuture<?>[]::new));
  }

  private synchronized void planNextRound() {
    List<Topic> topics = inCare(latest);
    onRounds = !topics.isEmpty();
    if (onRounds) {
      long pauseMillis =
          topics.stream()
              .mapToLong(
                  topic -> topic.settings().scaling().sustainedFor().toMillis() / LOOKS_PER_STREAK)
              .reduce(MAX_PAUSE_MILLIS, Math::min);
      thread.schedule(this::makeRound, pauseMillis, MILLISECONDS);
    } else {
      wards = Map.of();
    }
  }

  private List<Topic> inCare(ClusterView view) {
    ClusterState state = view.standing().state();
    if (!cluster.incarnation().equals(state.controller().node().incarnation())) {
      return List.of();
    }
    return state.topics().keySet().stream()
        .flatMap(id -> view.topic(id).stream())
        .filter(topic -> topic.settings().elastic())
        .toList();
  }
}
