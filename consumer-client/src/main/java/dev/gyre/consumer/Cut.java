package dev.gyre.consumer;

import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.client.GroupDescription;
import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.Address;
import dev.gyre.ring.Lineage;
import java.time.Duration;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Turns a {@link Position} into offsets that leave no hole in any key's sequence. If a partition
 * has records left to read from there, or is not sealed yet, its descendants start at their first
 * records, be they named or not. A plain offset is for the named partitions that descend from no
 * other named one; the other named ones start at their first records.
 */
public final class Cut {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  private Cut() {}

  /**
   * Connects and asks for the offsets, as for {@link Admin#seekGroup}. It waits for a minute at
   * most for a partition that is out of reach, and as long for a broker that knows all the places.
   *
   * @param partitions none stands for all
   * @param places the group's, from {@link Admin#describeGroup}; none for a new group. A child that
   *     the broker asked has not heard of would otherwise keep its offset, and leave a hole.
   */
  public static Map<TopicPartition, Long> find(
      String servers,
      Credentials credentials,
      String topic,
      List<Integer> partitions,
      Position position,
      List<GroupDescription.Partition> places) {
    try (ClusterLink link =
        ClusterLink.connect(Address.parseAll(servers), credentials, "gyre-cut")) {
      var locator = new Locator(link, TIMEOUT);
      RouteKeeper keeper = locator.find(topic);
      places.stream()
          .filter(place -> place.topic().equals(topic))
          .mapToInt(place -> place.topicPartition().partition())
          .max()
          .ifPresent(highest -> locator.awaitPartition(keeper, highest));
      partitions.forEach(keeper.route()::checkPartition);
      var named = Set.copyOf(partitions.isEmpty() ? keeper.route().partitionIds() : partitions);
      return Collections.unmodifiableMap(locator.cut(Map.of(keeper, named), any -> true, position));
    }
  }

  /**
   * The rule itself. The lineage may lack partitions in which the reader has no place, since those
   * are read from 0.
   *
   * @param isRead whether a descendant concerns the reader
   * @param locator finds a position in each of some partitions by itself
   */
  static Map<TopicPartition, Long> across(
      Lineage lineage,
      Set<Integer> named,
      IntPredicate isRead,
      Position position,
      BiFunction<List<Integer>, Position, Map<TopicPartition, Long>> locator) {
    var cut = new TreeMap<TopicPartition, Long>();
    BiConsumer<IntStream, Position> place =
        (partitions, at) -> {
          List<Integer> ids = partitions.boxed().toList();
          if (!ids.isEmpty()) {
            cut.putAll(locator.apply(ids, at));
          }
        };

    // An offset of one partition means nothing in another that continues it.
    BitSet heirs =
        position instanceof Position.Offset ? lineage.descendantsOf(named::contains) : new BitSet();
    place.accept(named.stream().mapToInt(id -> id).filter(id -> !heirs.get(id)), position);
    place.accept(heirs.stream().filter(named::contains), Position.earliest());

    var open = new BitSet();
    cut.forEach(
        (partition, offset) ->
            open.set(partition.partition(), !lineage.isFinished(partition.partition(), offset)));
    IntPredicate isAtFirst =
        id -> named.contains(id) && (position instanceof Position.Earliest || heirs.get(id));
    place.accept(
        lineage.descendantsOf(open::get).stream().filter(isRead.and(isAtFirst.negate())),
        Position.earliest());
    return cut;
  }
}
