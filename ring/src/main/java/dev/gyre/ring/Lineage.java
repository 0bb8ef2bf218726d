package dev.gyre.ring;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How a topic's partitions descend from those that it began with, and where the sealed ones end.
 * Immutable. A child's number is above its parents'. The ranges of the leaves hold every key once.
 *
 * <p>A partition that has children is about to be sealed, and takes its keys' records until it is.
 */
public final class Lineage {
  private final int roots;
  private final List<Reshape> reshapes;
  private final Map<Integer, Long> ends;
  private final int hash;

  /** By number, less the roots. */
  private final List<Child> children = new ArrayList<>();

  private final Map<Integer, Heirs> heirs = new HashMap<>();

  private record Child(KeyRange range, List<Integer> parents) {}

  /** Points below the cut go to the first of the children, and the others to the last. */
  private record Heirs(List<Integer> children, long cut) {}

  private Lineage(int roots, List<Reshape> reshapes, Map<Integer, Long> ends) {
    this.roots = roots;
    this.reshapes = List.copyOf(reshapes);
    reshapes.forEach(this::apply);
    var known = new TreeMap<>(ends);
    known.keySet().retainAll(heirs.keySet());
    this.ends = Collections.unmodifiableMap(known);
    hash = Objects.hash(roots, reshapes, known);
  }

  /** That of a topic which has never been split. */
  public static Lineage of(int roots) {
    return of(roots, List.of(), Map.of());
  }

  /**
   * Ends of partitions that have no children here are passed over.
   *
   * @throws IllegalArgumentException with a message for users, if a reshape is not possible after
   *     those before it
   */
  public static Lineage of(int roots, List<Reshape> reshapes, Map<Integer, Long> ends) {
    return new Lineage(roots, reshapes, ends);
  }

  /** The partitions that keys are first divided among, by {@link KeyPartitioner#partition}. */
  public int roots() {
    return roots;
  }

  public List<Reshape> reshapes() {
    return reshapes;
  }

  /** The end offset of each sealed partition. */
  public Map<Integer, Long> ends() {
    return ends;
  }

  /** The number of partitions, sealed ones included. */
  public int size() {
    return roots + children.size();
  }

  public KeyRange range(int partition) {
    return partition < roots ? KeyRange.whole(partition) : children.get(partition - roots).range;
  }

  public List<Integer> parents(int partition) {
    return partition < roots ? List.of() : children.get(partition - roots).parents;
  }

  public List<Integer> children(int partition) {
    Heirs known = heirs.get(partition);
    return known == null ? List.of() : known.children;
  }

  public boolean isLeaf(int partition) {
    return !heirs.containsKey(partition);
  }

  public boolean isSealed(int partition) {
    return ends.containsKey(partition);
  }

  /**
   * The partitions without children, by root and then by range, so that neighbours stand together.
   */
  public List<Integer> leaves() {
    return IntStream.range(0, size())
        .filter(this::isLeaf)
        .boxed()
        .sorted(Comparator.comparing(this::range, KeyRange.ORDER))
        .toList();
  }

  /** The child that takes a point over from a partition that is no leaf. */
  public int heir(int partition, long point) {
    Heirs known = requireNonNull(heirs.get(partition));
    return known.children.get(point < known.cut ? 0 : known.children.size() - 1);
  }

  /** The partition that takes a key's records now. */
  public int partitionOf(byte[] key) {
    int partition = KeyPartitioner.partition(key, roots);
    long point = KeyPartitioner.point(key);
    while (isSealed(partition)) {
      partition = heir(partition, point);
    }
    return partition;
  }

  /** Whether a reader at this offset has all that the partition will ever hold. */
  public boolean isFinished(int partition, long offset) {
    Long end = ends.get(partition);
    return end != null && offset >= end;
  }

  /** The partitions that have an ancestor for which the test holds. */
  public BitSet descendantsOf(IntPredicate test) {
    var found = new BitSet();
    for (int child = roots; child < size(); child++) {
      found.set(
          child,
          parents(child).stream().anyMatch(parent -> found.get(parent) || test.test(parent)));
    }
    return found;
  }

  /**
   * What a reader at these offsets reads next: the unfinished partitions whose ancestors are all
   * finished.
   */
  public List<Integer> readable(IntToLongFunction offsets) {
    IntPredicate unfinished =
        partition -> !isSealed(partition) || !isFinished(partition, offsets.applyAsLong(partition));
    BitSet waiting = descendantsOf(unfinished);
    return IntStream.range(0, size())
        .filter(partition -> !waiting.get(partition) && unfinished.test(partition))
        .boxed()
        .toList();
  }

  /** All that either knows. They are of one topic, and the other was read later. */
  public Lineage merge(Lineage later) {
    Lineage longer = later.size() >= size() ? later : this;
    var all = new HashMap<>(ends);
    all.putAll(later.ends);
    return all.equals(longer.ends) ? longer : new Lineage(longer.roots, longer.reshapes, all);
  }

  /**
   * Throws {@link IllegalArgumentException}, with a message for users, unless the partition is a
   * leaf.
   */
  public KeyRange rangeOfLeaf(int partition) {
    if (partition < 0 || partition >= size()) {
      throw new IllegalArgumentException("There is no partition %d.".formatted(partition));
    }
    if (!isLeaf(partition)) {
      throw new IllegalArgumentException(
          "Partition %d is sealed, and continues as %s.".formatted(partition, children(partition)));
    }
    return range(partition);
  }

  /**
   * The merge of two leaves, in whichever order they are named. It throws as {@link #rangeOfLeaf}
   * does.
   */
  public Reshape mergeOf(int one, int other) {
    boolean inOrder = rangeOfLeaf(one).from() <= rangeOfLeaf(other).from();
    return inOrder
        ? new Reshape(List.of(one, other), range(other).from())
        : new Reshape(List.of(other, one), range(one).from());
  }

  private void apply(Reshape reshape) {
    List<Integer> parents = reshape.parents();
    KeyRange first = rangeOfLeaf(parents.get(0));
    KeyRange last = rangeOfLeaf(parents.get(parents.size() - 1));
    int next = size();
    if (parents.size() == 1) {
      if (!first.canCutAt(reshape.cut())) {
        throw new IllegalArgumentException(
            "Partition %d cannot be cut at point %d: it has %d to %d."
                .formatted(parents.get(0), reshape.cut(), first.from(), first.to() - 1));
      }
      children.add(new Child(new KeyRange(first.root(), first.from(), reshape.cut()), parents));
      children.add(new Child(new KeyRange(first.root(), reshape.cut(), first.to()), parents));
    } else {
      if (!first.precedes(last) || reshape.cut() != last.from()) {
        throw new IllegalArgumentException(
            "Partitions %d and %d are not adjacent ranges of one original partition."
                .formatted(parents.get(0), parents.get(1)));
      }
      children.add(new Child(new KeyRange(first.root(), first.from(), last.to()), parents));
    }
    var born = new Heirs(IntStream.range(next, size()).boxed().toList(), reshape.cut());
    parents.forEach(parent -> heirs.put(parent, born));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Lineage that
        && hash == that.hash
        && roots == that.roots
        && reshapes.equals(that.reshapes)
        && ends.equals(that.ends);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return "Lineage[roots=%d, reshapes=%s, ends=%s]".formatted(roots, reshapes, ends);
  }
}
