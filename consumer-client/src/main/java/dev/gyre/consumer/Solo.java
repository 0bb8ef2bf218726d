package dev.gyre.consumer;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.EpochProbe;
import dev.gyre.client.net.Route;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.ring.Lineage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Does for a consumer without a group what a coordinator does for a member: it takes up new
 * partitions, and lets a child be read once its ancestors have been. Owned by the polling thread.
 */
final class Solo {
  private final Assignment assignment;
  private final Locator locator;
  private final Options options;
  private final Map<String, RouteKeeper> keepers = new HashMap<>();

  /** The topics that are read whole, and how many partitions of each it has. */
  private final Map<RouteKeeper, Integer> whole = new HashMap<>();

  /** The partitions whose children wait: those left to read, and all that descend from them. */
  private final Set<TopicPartition> blocking = new HashSet<>();

  /** Those to look at again. Parents come first, since their numbers are lower. */
  private final NavigableSet<TopicPartition> due = new TreeSet<>();

  /** Set by the I/O thread. */
  private volatile boolean mayHaveGrown;

  Solo(Assignment assignment, Locator locator, Options options) {
    this.assignment = assignment;
    this.locator = locator;
    this.options = options;
  }

  /**
   * Blocks until it has found the starts. The I/O thread runs {@code onNews} to ask for a settle.
   */
  void start(Runnable onNews) {
    for (String topic : options.topics) {
      RouteKeeper keeper = keepers.computeIfAbsent(topic, locator::find);
      keeper.onNewOwners(
          () -> {
            mayHaveGrown = true;
            onNews.run();
          });
      Route route = keeper.route();
      whole.put(keeper, route.partitionCount());
      route.partitionIds().forEach(id -> assignment.add(keeper, new TopicPartition(topic, id)));
    }
    for (TopicPartition partition : options.partitions) {
      RouteKeeper keeper = keepers.computeIfAbsent(partition.topic(), locator::find);
      locator.checkPartition(keeper, partition.partition());
      assignment.add(keeper, partition);
    }
    assignment.seek(assignment.partitions(), options.from);
    settle();
    List<RouteKeeper> watched = List.copyOf(whole.keySet());
    EpochProbe.watch(locator.link(), () -> watched);
  }

  /** Runs before every read, and costs nothing unless partitions have appeared, ended or moved. */
  void settle() {
    if (mayHaveGrown) {
      mayHaveGrown = false;
      whole.replaceAll(this::takeUpAdded);
    }
    due.addAll(assignment.takeNews());
    while (!due.isEmpty()) {
      revisit(requireNonNull(due.pollFirst()));
      // A child that is let go may turn out to be empty and sealed.
      due.addAll(assignment.takeNews());
    }
  }

  /** They are read from offset 0. Returns how many the topic has now. */
  private int takeUpAdded(RouteKeeper keeper, int had) {
    Route route = keeper.route();
    for (int id = had; id < route.partitionCount(); id++) {
      var partition = new TopicPartition(route.topic().name(), id);
      assignment.add(keeper, partition);
      assignment.moveTo(partition, 0, false);
      beside(partition, route.lineage().parents(id)).forEach(assignment::reopenIfPaused);
    }
    return route.partitionCount();
  }

  /** It passes through partitions that are not read, to the descendants that are. */
  private void revisit(TopicPartition partition) {
    Lineage lineage = requireNonNull(keepers.get(partition.topic())).route().lineage();
    int id = partition.partition();
    boolean blocks = beside(partition, lineage.parents(id)).stream().anyMatch(blocking::contains);
    if (assignment.has(partition)) {
      assignment.setWaiting(partition, blocks);
      blocks |= !assignment.place(partition).ended;
    }
    if (blocks ? blocking.add(partition) : blocking.remove(partition)) {
      due.addAll(beside(partition, lineage.children(id)));
    }
  }

  private static List<TopicPartition> beside(TopicPartition partition, List<Integer> ids) {
    return ids.stream().map(id -> new TopicPartition(partition.topic(), id)).toList();
  }
}
