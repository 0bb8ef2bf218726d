package dev.gyre.console.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;

/** The values of one scrape. */
final class Sheet {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT).throwExceptionOnRegistrationFailure();

  void put(Metric metric, long value, Object... labels) {
    if (metric.type == Metric.Type.COUNTER) {
      Counter.builder(metric.fullName())
          .description(metric.help)
          .tags(metric.tags(labels))
          .register(registry)
          .increment((double) value);
    } else {
      Gauge.builder(metric.fullName(), () -> value)
          .description(metric.help)
          .tags(metric.tags(labels))
          .register(registry);
    }
  }

  void put(Metric metric, boolean holds) {
    put(metric, holds ? 1 : 0);
  }

  String text() {
    return registry.scrape();
  }
}
