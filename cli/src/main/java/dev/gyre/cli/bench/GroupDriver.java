package dev.gyre.cli.bench;

import java.util.List;

/** A system that has consumer groups. */
public interface GroupDriver extends Driver {
  /**
   * Opens a member, which joins when it is polled at the latest. It starts at the earliest record,
   * rewinds to the given offsets, and commits before it gives a partition up.
   */
  Member member(String topic, String group, List<Long> from);

  /** A consumer in a group, used by one thread at a time. */
  interface Member extends Receiver {
    /** How many partitions it owns. */
    int share();

    /** Starts to commit all that it has polled. */
    void commitAsync();

    /** Commits all that it has polled, and waits. */
    void commit();

    /** Commits an offset for partition 0, and waits. */
    void commit(long offset);

    /** The sum of the group's offsets in its partitions, as the coordinator tells them. */
    long committed();
  }
}
