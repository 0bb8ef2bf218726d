package dev.gyre.broker.elastic;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import dev.gyre.broker.settings.Scaling;
import dev.gyre.protocol.message.PartitionTraffic;
import dev.gyre.protocol.message.PartitionTraffic.HeavyKey;
import dev.gyre.ring.KeyRange;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides the splits and merges of one topic, for one controller. It does no I/O.
 *
 * <p>Steady load comes to rest, because {@code merge-below} is half of {@code split-above} at most:
 * the children of a split are too busy to merge, and the child of a merge is too quiet to split.
 */
final class Reshaper {
  /** The least that a leader's rate is the mean of, once it has led for that long. */
  static final Duration FULL_MEASUREMENT = Duration.ofSeconds(10);

  /** Of each kind in one decision. Each is a write of the topic's node. */
  static final int MAX_ORDERS = 16;

  private final Streaks<Integer> open = new Streaks<>();
  private final Streaks<Integer> hot = new Streaks<>();
  private final Streaks<Reshape> cold = new Streaks<>();
  private @Nullable Look last;

  /**
   * The topic at one moment.
   *
   * @param measured by partition. One that is missing is neither hot nor cold.
   */
  record Look(
      Lineage lineage, Scaling scaling, Map<Integer, PartitionTraffic> measured, long nanos) {
    long rate(int partition) {
      PartitionTraffic traffic = measured.get(partition);
      return traffic == null ? 0 : traffic.bytesPerSecond();
    }

    long rate(Reshape merge) {
      return merge.parents().stream().mapToLong(this::rate).sum();
    }

    /** A new leader's clients may still be on their way to it. */
    boolean isWellMeasured(int partition) {
      PartitionTraffic traffic = measured.get(partition);
      return traffic != null
          && traffic.measuredMillis()
              >= Math.min(FULL_MEASUREMENT.toMillis(), scaling.sustainedFor().toMillis());
    }
  }

  /**
   * What has lasted long enough.
   *
   * @param splits hottest first
   * @param merges coldest first. They may overlap.
   */
  record Due(List<Integer> splits, List<Reshape> merges) {}

  /** Takes a look in. Rates are enough here, and keys are needed only if a split is due. */
  Due observe(Look look) {
    if (last != null
        && (!last.scaling.equals(look.scaling)
            || look.nanos - last.nanos > FULL_MEASUREMENT.toNanos())) {
      hot.endAll();
      cold.endAll();
    }
    last = look;
    Lineage lineage = look.lineage;
    Scaling scaling = look.scaling;
    List<Integer> all = lineage.leaves();
    // A child has all its traffic only once its parents are sealed.
    List<Integer> leaves =
        all.stream()
            .filter(leaf -> lineage.parents(leaf).stream().allMatch(lineage::isSealed))
            .toList();
    List<Integer> above =
        leaves.stream().filter(leaf -> look.rate(leaf) > scaling.splitAbove()).toList();
    List<Reshape> below =
        neighbours(lineage, leaves).stream()
            .filter(merge -> merge.parents().stream().allMatch(look::isWellMeasured))
            .filter(merge -> look.rate(merge) < scaling.mergeBelow())
            .toList();
    open.update(leaves, look.nanos);
    hot.update(above, look.nanos);
    cold.update(below, look.nanos);
    return new Due(
        above.stream()
            .filter(leaf -> all.size() < scaling.maxPartitions() && hasCooled(leaf, look))
            .filter(leaf -> hot.hasLasted(leaf, scaling.sustainedFor(), look.nanos))
            .sorted(comparingLong(leaf -> -look.rate(leaf)))
            .toList(),
        below.stream()
            .filter(merge -> merge.parents().stream().allMatch(leaf -> hasCooled(leaf, look)))
            .filter(merge -> cold.hasLasted(merge, scaling.sustainedFor(), look.nanos))
            .sorted(comparingLong(look::rate))
            .toList());
  }

  /**
   * What to order after the last look. An order that is not carried out comes again after {@code
   * sustained-for}.
   *
   * @param withKeys measurements that have medians and heavy keys
   */
  List<Reshape> decide(Due due, Map<Integer, PartitionTraffic> withKeys) {
    Look look = requireNonNull(last);
    int leaves = look.lineage.leaves().size();
    var orders = new ArrayList<Reshape>();
    int splits = Math.min(MAX_ORDERS, look.scaling.maxPartitions() - leaves);
    for (int leaf : due.splits) {
      PartitionTraffic traffic = withKeys.get(leaf);
      if (traffic != null && orders.size() < splits) {
        cutOf(look.lineage.range(leaf), traffic)
            .ifPresent(cut -> orders.add(Reshape.split(leaf, cut)));
        hot.end(leaf);
      }
    }
    int merges = Math.min(MAX_ORDERS, leaves - look.scaling.minPartitions());
    var taken = new HashSet<Integer>();
    for (Reshape merge : due.merges) {
      if (taken.size() / 2 < merges && Collections.disjoint(taken, merge.parents())) {
        orders.add(merge);
        taken.addAll(merge.parents());
        cold.end(merge);
      }
    }
    return orders;
  }

  private boolean hasCooled(int leaf, Look look) {
    return open.hasLasted(leaf, look.scaling.coolDown(), look.nanos);
  }

  private static List<Reshape> neighbours(Lineage lineage, List<Integer> leaves) {
    return IntStream.range(1, leaves.size())
        .filter(i -> lineage.range(leaves.get(i - 1)).precedes(lineage.range(leaves.get(i))))
        .mapToObj(i -> lineage.mergeOf(leaves.get(i - 1), leaves.get(i)))
        .toList();
  }

  /** Without a median there is one key at most, and a split spreads only the keyless rest. */
  private static OptionalLong cutOf(KeyRange range, PartitionTraffic traffic) {
    boolean mostlyKeyless =
        traffic.median() == PartitionTraffic.NO_CUT
            && traffic.heavyKeys().stream().mapToDouble(HeavyKey::share).sum() <= 0.5;
    long cut = mostlyKeyless ? range.middle() : traffic.median();
    return range.canCutAt(cut) ? OptionalLong.of(cut) : OptionalLong.empty();
  }
}
