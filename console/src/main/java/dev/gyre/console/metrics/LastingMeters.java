package dev.gyre.console.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.broker.vitals.Door;
import dev.gyre.broker.vitals.RequestKind;
import dev.gyre.broker.vitals.Timings;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmInfoMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** The meters that gather between scrapes: one broker's timers, and those of the JVM. */
final class LastingMeters implements Timings, AutoCloseable {
  /** From a sync on a fast disk to the point where a replica is given up on. */
  private static final Duration[] BUCKETS =
      LongStream.of(
              250, 500, 1_000, 2_500, 5_000, 10_000, 25_000, 50_000, 100_000, 250_000, 500_000,
              1_000_000, 2_500_000, 5_000_000)
          .mapToObj(micros -> Duration.ofNanos(micros * 1_000))
          .toArray(Duration[]::new);

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Timer syncs = timer(Metric.JOURNAL_SYNC_SECONDS);
  private final Map<RequestKind, Timer> ofNative = requestTimers(Door.NATIVE);
  private final Map<RequestKind, Timer> ofKafka = requestTimers(Door.KAFKA);
  private final JvmGcMetrics collections = new JvmGcMetrics();

  LastingMeters() {
    List.of(
            collections,
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new JvmInfoMetrics(),
            new ProcessorMetrics(),
            new FileDescriptorMetrics(),
            new UptimeMetrics())
        .forEach(binder -> binder.bindTo(registry));
  }

  @Override
  public void onAnswered(Door door, RequestKind kind, long nanos) {
    Timer timer = (door == Door.KAFKA ? ofKafka : ofNative).get(kind);
    if (timer != null) {
      timer.record(nanos, NANOSECONDS);
    }
  }

  @Override
  public void onSynced(long nanos) {
    syncs.record(nanos, NANOSECONDS);
  }

  String text() {
    return registry.scrape();
  }

  @Override
  public void close() {
    collections.close();
    registry.close();
  }

  private Map<RequestKind, Timer> requestTimers(Door door) {
    var timers = new EnumMap<RequestKind, Timer>(RequestKind.class);
    for (RequestKind kind : RequestKind.values()) {
      if (kind != RequestKind.FETCH || door == Door.KAFKA) {
        timers.put(kind, timer(Metric.REQUEST_SECONDS, door, kind));
      }
    }
    return timers;
  }

  private Timer timer(Metric metric, Object... labels) {
    return Timer.builder(metric.fullName())
        .description(metric.help)
        .tags(metric.tags(labels))
        .serviceLevelObjectives(BUCKETS)
        .register(registry);
  }
}
