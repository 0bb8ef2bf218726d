package dev.gyre.broker.traffic;

import dev.gyre.protocol.message.PartitionTraffic;
import dev.gyre.protocol.message.PartitionTraffic.HeavyKey;
import dev.gyre.ring.KeyPartitioner;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.datasketches.frequencies.ErrorType;
import org.apache.datasketches.frequencies.ItemsSketch;
import org.apache.datasketches.sampling.VarOptItemsSketch;
import org.jspecify.annotations.Nullable;

/** Sketches of some of one partition's records, weighted by their bytes. Not thread-safe. */
final class KeySample {
  /** A share is then off by under 1.4% of the whole. */
  private static final int KEY_SLOTS = 256;

  /** A cut then mostly falls within 3% of the median. */
  private static final int POINT_SLOTS = 1024;

  private static final int HEAVY_KEYS = 5;
  private static final double HEAVY_SHARE = 0.02;

  private final ItemsSketch<Key> keys = new ItemsSketch<>(KEY_SLOTS);

  /** A quantile sketch would be more exact, and its weighted updates cost far more. */
  private final VarOptItemsSketch<Long> points = VarOptItemsSketch.newInstance(POINT_SLOTS);

  /** Records without a key count here too. */
  private long totalWeight;

  private record Key(long point, int length, ByteBuffer prefix) {}

  void add(byte @Nullable [] key, long weight) {
    totalWeight += weight;
    if (key != null) {
      long point = KeyPartitioner.point(key);
      byte[] prefix =
          key.length > HeavyKey.MAX_PREFIX_BYTES
              ? Arrays.copyOf(key, HeavyKey.MAX_PREFIX_BYTES)
              : key;
      keys.update(new Key(point, key.length, ByteBuffer.wrap(prefix)), weight);
      points.update(point, (double) weight);
    }
  }

  void addAll(KeySample other) {
    totalWeight += other.totalWeight;
    keys.merge(other.keys);
    other
        .points
        .getSketchSamples()
        .forEach(sample -> points.update(sample.getItem(), sample.getWeight()));
  }

  List<HeavyKey> heavyKeys() {
    return Stream.of(keys.getFrequentItems(ErrorType.NO_FALSE_POSITIVES))
        .filter(row -> row.getLowerBound() >= HEAVY_SHARE * totalWeight)
        .limit(HEAVY_KEYS)
        .map(
            row ->
                new HeavyKey(
                    row.getItem().prefix,
                    row.getItem().length,
                    Math.min(1, (double) row.getEstimate() / totalWeight)))
        .toList();
  }

  /**
   * Just before the median key or just after it, whichever halves better. A dominant key is the
   * median both times, so two cuts leave it alone in its range.
   */
  long median() {
    var weights = new TreeMap<Long, Double>();
    points
        .getSketchSamples()
        .forEach(sample -> weights.merge(sample.getItem(), sample.getWeight(), Double::sum));
    double above = weights.values().stream().mapToDouble(Double::doubleValue).sum();
    double below = 0;
    for (Map.Entry<Long, Double> key : weights.entrySet()) {
      above -= key.getValue();
      if (below + key.getValue() >= above && weights.size() > 1) {
        return below > above ? key.getKey() : key.getKey() + 1;
      }
      below += key.getValue();
    }
    return PartitionTraffic.NO_CUT;
  }
}
