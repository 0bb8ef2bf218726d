package dev.gyre.broker.group;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.message.PartitionRef;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides who should own each partition. A partition stays with its owner unless another reader of
 * its topic has two fewer. So members that read the same topics end within one of each other, by
 * the fewest moves.
 */
final class Assignor {
  private static final Comparator<Hand> BY_LOAD =
      Comparator.<Hand>comparingInt(hand -> hand.load).thenComparingInt(hand -> hand.order);

  private final List<Hand> hands = new ArrayList<>();

  /** What one member is to own. */
  private static final class Hand {
    final UUID member;
    final int order;

    /** By each topic that it reads. Those that it owns already come first, and move last. */
    final Map<Catalog.Topic, Deque<PartitionRef>> partitions = new LinkedHashMap<>();

    int load;

    Hand(UUID member, int order) {
      this.member = member;
      this.order = order;
    }

    Deque<PartitionRef> of(Catalog.Topic topic) {
      return requireNonNull(partitions.get(topic));
    }

    void add(Catalog.Topic topic, PartitionRef partition) {
      of(topic).addLast(partition);
      load++;
    }

    PartitionRef remove(Catalog.Topic topic) {
      load--;
      return of(topic).removeLast();
    }
  }

  private Assignor() {}

  /**
   * The target of every partition that has a reader.
   *
   * @param readers the topics of each member
   * @param readable gives the partitions of a topic that are to be read now
   * @param owners gives a partition's present owner, if it has one
   */
  static Map<PartitionRef, UUID> assign(
      Map<UUID, List<Catalog.Topic>> readers,
      Function<Catalog.Topic, List<Integer>> readable,
      Function<PartitionRef, @Nullable UUID> owners) {
    var assignor = new Assignor();
    assignor.deal(readers, readable, owners);
    assignor.level();
    var targets = new LinkedHashMap<PartitionRef, UUID>();
    for (Hand hand : assignor.hands) {
      hand.partitions
          .values()
          .forEach(some -> some.forEach(partition -> targets.put(partition, hand.member)));
    }
    return targets;
  }

  private void deal(
      Map<UUID, List<Catalog.Topic>> readers,
      Function<Catalog.Topic, List<Integer>> readable,
      Function<PartitionRef, @Nullable UUID> owners) {
    var handsByTopic = new LinkedHashMap<Catalog.Topic, Map<UUID, Hand>>();
    readers.forEach(
        (member, topics) -> {
          var hand = new Hand(member, hands.size());
          hands.add(hand);
          for (Catalog.Topic topic : topics) {
            hand.partitions.put(topic, new ArrayDeque<>(1));
            handsByTopic.computeIfAbsent(topic, unused -> new HashMap<>()).put(member, hand);
          }
        });
    var free = new LinkedHashMap<Catalog.Topic, List<PartitionRef>>();
    handsByTopic.forEach(
        (topic, eligible) -> {
          for (int index : readable.apply(topic)) {
            var partition = new PartitionRef(topic.id(), index);
            Hand owner = eligible.get(owners.apply(partition));
            if (owner != null) {
              owner.add(topic, partition);
            } else {
              free.computeIfAbsent(topic, unused -> new ArrayList<>()).add(partition);
            }
          }
        });
    free.forEach(
        (topic, partitions) -> {
          var lightest = new PriorityQueue<>(BY_LOAD);
          lightest.addAll(requireNonNull(handsByTopic.get(topic)).values());
          for (PartitionRef partition : partitions) {
            Hand hand = lightest.remove();
            hand.add(topic, partition);
            lightest.add(hand);
          }
        });
  }

  /** Every move lowers the sum of the squares of the loads, so it ends. */
  private void level() {
    var byLoad = new TreeSet<>(BY_LOAD);
    for (boolean moved = true; moved; ) {
      moved = false;
      byLoad.addAll(hands);
      // One that can give nothing drops out until the next round.
      for (Hand giver; (giver = byLoad.pollLast()) != null; ) {
        if (giveOne(giver, byLoad)) {
          moved = true;
          byLoad.add(giver);
        }
      }
    }
  }

  private static boolean giveOne(Hand giver, Set<Hand> byLoad) {
    for (Hand taker : byLoad) {
      if (giver.load - taker.load < 2) {
        return false;
      }
      Catalog.Topic topic = leastEvenTopic(giver, taker);
      if (topic != null) {
        byLoad.remove(taker);
        taker.add(topic, giver.remove(topic));
        byLoad.add(taker);
        return true;
      }
    }
    return false;
  }

  /** Topics differ in their traffic, so each is spread as well as the totals allow. */
  private static Catalog.@Nullable Topic leastEvenTopic(Hand giver, Hand taker) {
    Catalog.Topic best = null;
    int widest = Integer.MIN_VALUE;
    for (Map.Entry<Catalog.Topic, Deque<PartitionRef>> held : giver.partitions.entrySet()) {
      int count = held.getValue().size();
      // No gap is wider than what the giver has.
      Deque<PartitionRef> theirs =
          count == 0 || count <= widest ? null : taker.partitions.get(held.getKey());
      if (theirs != null && count - theirs.size() > widest) {
        best = held.getKey();
        widest = count - theirs.size();
      }
    }
    return best;
  }
}
