package dev.gyre.broker.recovery;

import static java.util.Objects.requireNonNull;

import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.Seat;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The brokers: whose directories are there, and how far each can be trusted. */
final class Roll {
  private final Evidence evidence;
  private final Map<Integer, BindingNode> bindings;

  /** Those whose directories are from before their last known run, as a restored copy is. */
  private final Set<Integer> outdated = new TreeSet<>();

  /** Those whose last run may not have synced all that it wrote. */
  private final Set<Integer> crashed = new HashSet<>();

  Roll(Evidence evidence) {
    this.evidence = evidence;
    bindings =
        new TreeMap<>(evidence.highest(BindingNode.class, BindingNode::broker, BindingNode::run));
    evidence.reports.values().forEach(this::bind);
    // Should one of those that are missing still run, it finds that it has lost its id.
    bindings.replaceAll(
        (broker, binding) ->
            isPresent(broker) && !crashed.contains(broker)
                ? binding
                : binding.renamed(UUID.randomUUID()));
  }

  Collection<BindingNode> bindings() {
    return bindings.values();
  }

  boolean isPresent(int broker) {
    return evidence.reports.containsKey(broker);
  }

  Set<Integer> outdated() {
    return outdated;
  }

  /** Whether the directory has every record that the broker has synced since it took the seat. */
  boolean hasKept(int broker, @Nullable Seat seat) {
    return isPresent(broker)
        && !outdated.contains(broker)
        && (seat == null || seat.run() >= binding(broker).diskSince());
  }

  /** The same for the records that it has not synced. */
  boolean hasRemembered(int broker, @Nullable Seat seat) {
    return !crashed.contains(broker)
        && (seat == null || seat.run() >= binding(broker).memorySince());
  }

  Seat seatFor(int broker) {
    return new Seat(broker, binding(broker).run());
  }

  private BindingNode binding(int broker) {
    return requireNonNull(bindings.get(broker));
  }

  private void bind(Report report) {
    int broker = report.broker();
    UUID directory = report.inventory().identity().directoryId();
    BindingNode fresh = BindingNode.first(broker, directory, UUID.randomUUID(), "", 0);
    BindingNode last = bindings.computeIfAbsent(broker, unknown -> fresh);
    if (!last.incarnation().equals(report.inventory().lastStopped())) {
      crashed.add(broker);
    }
    if (!last.directory().equals(directory)) {
      bindings.put(broker, fresh.after(last, null));
      outdated.add(broker);
    } else if (report
        .snapshot()
        .all(BindingNode.class)
        .anyMatch(own -> own.broker() == broker && own.run() < last.run())) {
      outdated.add(broker);
    }
  }
}
