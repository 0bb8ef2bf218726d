package dev.gyre.broker.vitals;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** A number for each constant of an enum. */
public final class Counts<K extends Enum<K>> {
  private final Map<K, AtomicLong> counts;

  Counts(Class<K> keys) {
    counts = new EnumMap<>(keys);
    EnumSet.allOf(keys).forEach(key -> counts.put(key, new AtomicLong()));
  }

  public void add(K key, int change) {
    requireNonNull(counts.get(key)).addAndGet(change);
  }

  public long of(K key) {
    return requireNonNull(counts.get(key)).get();
  }
}
