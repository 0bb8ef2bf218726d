package dev.gyre.broker.group;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;

/**
 * The groups of one partition, as its log has them. One thread loads it, and then hands it to a
 * {@link Coordinator}.
 */
public final class Roster {
  /** A broker that coordinates every partition then needs under 200 MB of heap for groups. */
  static final long MAX_WEIGHT = 16 << 20;

  private static final int GROUP_WEIGHT = 512;

  private final Map<String, Group> groups = new TreeMap<>();
  private final RecordCursor records = new RecordCursor();
  private long weight;

  /**
   * Takes the log's next batch.
   *
   * @throws GyreException if this version cannot read it
   */
  public void load(RecordBatch batch) {
    for (records.open(batch); records.next(); ) {
      try {
        apply(EntryFormat.read(requireNonNull(records.key()), records.value()));
      } catch (IOException e) {
        throw new GyreException(
            ErrorCode.CORRUPT_BATCH,
            "Cannot read offset %d: %s.".formatted(records.offset(), e),
            e);
      }
    }
  }

  void apply(Entry entry) {
    Group group = groups.computeIfAbsent(entry.group(), Group::new);
    weight -= weightOf(group);
    weight += entry.weight() - group.apply(entry) + weightOf(group);
    if (group.isEmpty()) {
      groups.remove(group.name);
    }
  }

  /** An empty group if there is none of this name. */
  Group get(String name) {
    Group group = groups.get(name);
    return group != null ? group : new Group(name);
  }

  Collection<Group> all() {
    return groups.values();
  }

  boolean hasRoom(long moreWeight) {
    return moreWeight <= 0 || weight + moreWeight <= MAX_WEIGHT;
  }

  private static long weightOf(Group group) {
    return group.isEmpty() ? 0 : GROUP_WEIGHT + Entry.weightOf(group.name);
  }
}
