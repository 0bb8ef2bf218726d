package dev.gyre.broker.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.ring.Lineage;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class AssignorTest {
  @Property(tries = 300, seed = "1")
  void membersThatReadTheSameEndEvenByTheFewestMoves(@ForAll long seed) {
    var random = new Random(seed);
    List<Catalog.Topic> topics = topics(random);
    int total = topics.stream().mapToInt(Catalog.Topic::partitions).sum();
    var readers = new LinkedHashMap<UUID, List<Catalog.Topic>>();
    Map<PartitionRef, UUID> owners = Map.of();
    for (int step = 0; step < 12; step++) {
      for (int change = random.nextInt(3); change >= 0; change--) {
        UUID member = new UUID(0, random.nextInt(9));
        if (readers.size() == 1 || readers.remove(member) == null) {
          readers.put(member, topics);
        }
      }
      Map<PartitionRef, UUID> before = owners;
      owners = Assignor.assign(readers, AssignorTest::all, before::get);

      List<Integer> loads = loads(readers.keySet(), owners);
      assertThat(owners).hasSize(total);
      assertThat(loads.get(0) - loads.get(loads.size() - 1)).isLessThanOrEqualTo(1);
      // The most that can stay is when the largest shares go to those who held the most.
      List<Integer> held = loads(readers.keySet(), before);
      assertThat(owners.entrySet())
          .filteredOn(before.entrySet()::contains)
          .hasSize(
              IntStream.range(0, loads.size()).map(i -> Math.min(loads.get(i), held.get(i))).sum());
    }
  }

  @Property(tries = 300, seed = "2")
  void membersThatReadDifferentTopicsGetOnlyThoseAndThenNothingMoves(@ForAll long seed) {
    var random = new Random(seed);
    List<Catalog.Topic> topics = topics(random);
    var readers = new LinkedHashMap<UUID, List<Catalog.Topic>>();
    for (int i = random.nextInt(8); i >= 0; i--) {
      readers.put(new UUID(0, i), topics.stream().filter(topic -> random.nextBoolean()).toList());
    }
    Map<PartitionRef, UUID> owners =
        Assignor.assign(readers, AssignorTest::all, partition -> new UUID(0, 0));

    readers.forEach(
        (member, read) ->
            read.forEach(
                topic -> {
                  for (int index = 0; index < topic.partitions(); index++) {
                    UUID owner = owners.get(new PartitionRef(topic.id(), index));
                    assertThat(readers.get(owner)).contains(topic);
                    assertThat(Collections.frequency(owners.values(), owner))
                        .isLessThanOrEqualTo(Collections.frequency(owners.values(), member) + 1);
                  }
                }));
    assertThat(Assignor.assign(readers, AssignorTest::all, owners::get)).isEqualTo(owners);
  }

  @Test
  void aNewcomerGetsSomeOfEachTopic() {
    List<Catalog.Topic> topics = List.of(topic(1, 6), topic(2, 6));
    var old = new UUID(0, 1);
    var newcomer = new UUID(0, 2);

    var owners =
        Assignor.assign(Map.of(old, topics, newcomer, topics), AssignorTest::all, partition -> old);

    assertThat(owners.keySet())
        .filteredOn(partition -> owners.get(partition).equals(newcomer))
        .hasSize(6)
        .filteredOn(partition -> partition.topicId().equals(topics.get(0).id()))
        .hasSize(3);
  }

  private static List<Catalog.Topic> topics(Random random) {
    return IntStream.rangeClosed(0, random.nextInt(4))
        .mapToObj(id -> topic(id, 1 + random.nextInt(15)))
        .toList();
  }

  private static Catalog.Topic topic(int id, int partitions) {
    return new Catalog.Topic("t" + id, new UUID(1, id), Lineage.of(partitions));
  }

  /** Highest first. */
  private static List<Integer> loads(Set<UUID> members, Map<PartitionRef, UUID> owners) {
    return members.stream()
        .map(member -> Collections.frequency(owners.values(), member))
        .sorted(Comparator.reverseOrder())
        .toList();
  }

  private static List<Integer> all(Catalog.Topic topic) {
    return topic.lineage().leaves();
  }
}
