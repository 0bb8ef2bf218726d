package dev.gyre.producer;

import dev.gyre.ring.KeyPartitioner;
import dev.gyre.ring.KeyRange;
import dev.gyre.ring.Lineage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a retired partition's records go: for each key, the first descendant that is not retired.
 * The generations are walked once, so that a record costs a binary search. Immutable.
 */
final class Heirs {
  /** Points from here up to the next span's. */
  private record Span(long from, int partition) {}

  private final long[] firstPoints;
  private final int[] partitions;

  Heirs(int ancestor, Lineage lineage, IntPredicate isRetired) {
    this(List.of(new Span(0, ancestor)), lineage, isRetired);
  }

  private Heirs(List<Span> start, Lineage lineage, IntPredicate isRetired) {
    List<Span> spans = start;
    while (true) {
      // Oldest first, so that each is visited once, however many paths lead to it.
      OptionalInt oldest = spans.stream().mapToInt(Span::partition).filter(isRetired).min();
      if (oldest.isEmpty()) {
        break;
      }
      spans = handOver(spans, oldest.getAsInt(), lineage);
    }
    firstPoints = spans.stream().mapToLong(Span::from).toArray();
    partitions = spans.stream().mapToInt(Span::partition).toArray();
  }

  /** The heirs once more partitions have retired. It walks only the generations after these. */
  Heirs after(Lineage lineage, IntPredicate isRetired) {
    return new Heirs(
        IntStream.range(0, partitions.length)
            .mapToObj(i -> new Span(firstPoints[i], partitions[i]))
            .toList(),
        lineage,
        isRetired);
  }

  /** Whether one partition takes every record. */
  boolean isSole() {
    return partitions.length == 1;
  }

  /** Records without a key all go one way, which keeps them in order. */
  int partitionOf(byte @Nullable [] key) {
    if (key == null || isSole()) {
      return partitions[0];
    }
    int found = Arrays.binarySearch(firstPoints, KeyPartitioner.point(key));
    return partitions[found >= 0 ? found : -found - 2];
  }

  private static List<Span> handOver(List<Span> spans, int parent, Lineage lineage) {
    long cut = lineage.range(lineage.heir(parent, KeyRange.POINTS - 1)).from();
    var next = new ArrayList<Span>();
    for (int i = 0; i < spans.size(); i++) {
      Span span = spans.get(i);
      if (span.partition != parent) {
        extend(next, span);
        continue;
      }
      long to = i + 1 < spans.size() ? spans.get(i + 1).from : KeyRange.POINTS;
      extend(next, new Span(span.from, lineage.heir(parent, span.from)));
      if (span.from < cut && cut < to) {
        extend(next, new Span(cut, lineage.heir(parent, cut)));
      }
    }
    return next;
  }

  private static void extend(List<Span> spans, Span span) {
    if (spans.isEmpty() || spans.get(spans.size() - 1).partition != span.partition) {
      spans.add(span);
    }
  }
}
