package dev.gyre.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Collectors;

/** What {@code /metrics} has answered. A series is named as there, with its labels. */
public record Scrape(String text) {
  /** It fails if a series appears twice, for which Prometheus would refuse the scrape. */
  public Map<String, Double> series() {
    return text.lines()
        .filter(line -> !line.startsWith("#"))
        .collect(
            Collectors.toMap(
                line -> line.substring(0, line.lastIndexOf(' ')),
                line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1))));
  }

  public long of(String name) {
    Map<String, Double> series = series();
    assertThat(series).containsKey(name);
    return series.get(name).longValue();
  }
}
