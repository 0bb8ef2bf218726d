package dev.gyre.broker.recovery;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.log.Witness;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.broker.store.Inventory;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seal;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Vacancy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides who may lead each partition after a rebuild.
 *
 * <p>A record is acknowledged only once {@code min-in-sync} replicas have it. So while fewer than
 * that are missing, one of the copies that are there has the last such record, and the longest log
 * has it too: that is the one which reached the start of the latest epoch, and among those has the
 * highest end. Otherwise the partition stays offline until an operator accepts the loss.
 */
final class Succession {
  private static final Comparator<Length> SHORTEST_FIRST =
      Comparator.comparingInt(Length::matchedEpoch).thenComparingLong(Length::endOffset);

  private final Evidence evidence;
  private final Roll roll;
  private final Map<PartitionRef, PartitionNode> lastKnown;

  private record Length(int matchedEpoch, long endOffset) {
    static Length of(Inventory.@Nullable Copy copy) {
      return copy == null
          ? new Length(Witness.NONE.matchedEpoch(), 0)
          : new Length(copy.witness().matchedEpoch(), copy.endOffset());
    }
  }

  Succession(Evidence evidence, Roll roll) {
    this.evidence = evidence;
    this.roll = roll;
    lastKnown =
        evidence.highest(
            PartitionNode.class,
            node -> new PartitionRef(node.topic(), node.index()),
            PartitionNode::revision);
  }

  /** The latest nodes that anyone has of a topic. */
  Stream<PartitionNode> lastKnown(TopicNode topic) {
    return IntStream.range(0, topic.partitions())
        .mapToObj(index -> lastKnown.get(new PartitionRef(topic.id(), index)))
        .filter(Objects::nonNull);
  }

  /**
   * The partitions that have been placed. The controller places the others.
   *
   * @param missing the brokers whose directories are not there
   */
  List<Rebuild.Partition> of(TopicNode topic, Set<Integer> missing) {
    Set<Integer> parents =
        topic.reshapes().stream()
            .flatMap(reshape -> reshape.parents().stream())
            .collect(Collectors.toSet());
    TopicSettings settings = TopicSettings.stored(topic.settings());
    var partitions = new ArrayList<Rebuild.Partition>();
    for (int index = 0; index < topic.partitions(); index++) {
      var ref = new PartitionRef(topic.id(), index);
      SortedMap<Integer, Inventory.Copy> copies = evidence.copiesOf(ref);
      PartitionNode last = lastKnown.get(ref);
      if (last == null && !copies.isEmpty()) {
        last = unknown(ref, List.copyOf(copies.keySet()), settings.minInSyncOf(topic.replicas()));
      }
      if (last != null) {
        // Readers may have been told of a seal that no snapshot has. Its end is stored again.
        boolean reseal = last.seal() == null && parents.contains(index);
        partitions.add(
            decide(topic, settings, last, copies, missing, reseal ? Seal.ORDERED : last.seal()));
      }
    }
    return partitions;
  }

  private Rebuild.Partition decide(
      TopicNode topic,
      TopicSettings settings,
      PartitionNode last,
      SortedMap<Integer, Inventory.Copy> copies,
      Set<Integer> missing,
      @Nullable Seal seal) {
    List<Integer> ahead =
        copies.keySet().stream()
            .filter(
                broker -> requireNonNull(copies.get(broker)).witness().revision() > last.revision())
            .toList();
    List<Integer> longest = longest(last, copies);
    // An order to drop is void if it is older than what its broker has seen, or names the best
    // copy.
    List<Integer> unlisted =
        Stream.concat(
                longest.stream(),
                ahead.stream().filter(broker -> Length.of(copies.get(broker)).endOffset > 0))
            .filter(broker -> !last.replicas().contains(broker))
            .toList();
    // A node that is out of date does not say where the partition may have gone since.
    // An earlier rebuild has lifted its revision above every copy's, and only the vacancy tells.
    boolean outdated = !ahead.isEmpty() || (last.vacancy() != null && last.vacancy().outdated());
    List<Integer> lacking = lacking(topic, last, outdated ? missing : Set.of());
    boolean whole =
        !longest.isEmpty()
            && lacking.size()
                < Math.min(last.minInSync(), settings.minInSyncOf(last.replicas().size()))
            && last.inSync().stream().anyMatch(seat -> !lacking.contains(seat.broker()));

    long revision = last.revision();
    int epoch = last.leaderEpoch();
    for (Inventory.Copy copy : copies.values()) {
      revision = Math.max(revision, copy.witness().revision());
      epoch = Math.max(epoch, copy.witness().epoch());
    }
    var node =
        new PartitionNode(
            last.topic(),
            last.index(),
            revision + PartitionNode.FORGOTTEN_CHANGES,
            unlisted.isEmpty() ? last.assignment() : last.assignment().joinedBy(unlisted),
            PartitionNode.NO_LEADER,
            null,
            epoch + PartitionNode.FORGOTTEN_CHANGES,
            whole ? longest.stream().map(roll::seatFor).toList() : last.inSync(),
            last.minInSync(),
            last.lossEpoch(),
            whole ? Vacancy.PLAIN : Vacancy.OUTDATED,
            seal);
    long end = longest.isEmpty() ? 0 : Length.of(copies.get(longest.get(0))).endOffset;
    return new Rebuild.Partition(topic.name(), node, end, whole ? List.of() : lacking);
  }

  /** The brokers that have the longest log. Others count only if no replica has it. */
  private List<Integer> longest(PartitionNode last, Map<Integer, Inventory.Copy> copies) {
    TreeMap<Length, List<Integer>> byLength =
        Stream.concat(last.replicas().stream().filter(roll::isPresent), copies.keySet().stream())
            .distinct()
            .collect(
                Collectors.groupingBy(
                    broker -> Length.of(copies.get(broker)),
                    () -> new TreeMap<>(SHORTEST_FIRST),
                    Collectors.toList()));
    List<Integer> best = byLength.isEmpty() ? List.of() : byLength.lastEntry().getValue();
    List<Integer> listed = best.stream().filter(last.replicas()::contains).toList();
    return listed.isEmpty() ? best : listed;
  }

  /** The brokers that may have acknowledged records which the directories do not show. */
  private List<Integer> lacking(TopicNode topic, PartitionNode last, Set<Integer> suspects) {
    List<Integer> holders =
        Stream.concat(last.replicas().stream(), suspects.stream()).distinct().sorted().toList();
    // With every replica there, a crash loses no more than durability=replicated allows.
    boolean crashesCount = topic.everUnsynced() && !holders.stream().allMatch(roll::isPresent);
    return holders.stream()
        .filter(
            broker ->
                !roll.hasKept(broker, last.seatOf(broker))
                    || (crashesCount && !roll.hasRemembered(broker, last.seatOf(broker))))
        .toList();
  }

  /** Stands in for a node that was created after every snapshot. */
  private PartitionNode unknown(PartitionRef ref, List<Integer> holders, int minInSync) {
    return new PartitionNode(
        ref.topicId(),
        ref.partition(),
        Witness.NONE.revision(),
        Assignment.of(holders),
        PartitionNode.NO_LEADER,
        null,
        0,
        holders.stream().map(roll::seatFor).toList(),
        minInSync,
        -1,
        Vacancy.PLAIN,
        null);
  }
}
