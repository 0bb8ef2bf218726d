package dev.gyre.client.net;

import dev.gyre.client.GroupDescription;
import dev.gyre.client.GroupDescription.Stage;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.DescribeGroup;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import dev.gyre.ring.Lineage;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Works out what a group has left to read in one topic. It does no I/O. */
public final class GroupLag {
  private static final int NO_OWNER = -1;

  private final String topic;
  private final Lineage lineage;
  private final List<DescribeGroup.Member> members;
  private final Map<Integer, DescribeGroup.Partition> places = new TreeMap<>();
  private final BitSet waiting;

  public GroupLag(DescribeGroup.Topic stored, Lineage lineage, List<DescribeGroup.Member> members) {
    topic = stored.name();
    this.lineage = lineage;
    this.members = members;
    stored.partitions().forEach(place -> places.put(place.id(), place));
    // A child has no offset until it is granted, and is then read from 0.
    lineage.descendantsOf(places::containsKey).stream()
        .forEach(id -> places.putIfAbsent(id, new DescribeGroup.Partition(id, 0, 0, NO_OWNER)));
    waiting = lineage.descendantsOf(id -> !isFinished(id));
  }

  public List<GroupDescription.Partition> against(Map<Integer, Offsets> logs) {
    Offsets unknown =
        Offsets.refused(
            new GyreException(ErrorCode.UNAVAILABLE, "It is new, and not every broker knows it."));
    return places.values().stream()
        .map(place -> describe(place, logs.getOrDefault(place.id(), unknown)))
        .toList();
  }

  private boolean isFinished(int id) {
    DescribeGroup.Partition place = places.get(id);
    return lineage.isFinished(id, place == null ? 0 : place.offset());
  }

  private Stage stageOf(DescribeGroup.Partition place) {
    // The coordinator may have heard of a seal before the broker that told the lineage.
    if (waiting.get(place.id()) && place.owner() == NO_OWNER) {
      return Stage.WAITING;
    }
    return isFinished(place.id()) ? Stage.FINISHED : Stage.READABLE;
  }

  private GroupDescription.Partition describe(DescribeGroup.Partition place, Offsets log) {
    Failure failure = log.failure();
    // A finished partition has nothing left, whether or not its leader answers.
    boolean known = failure == null || isFinished(place.id());
    return new GroupDescription.Partition(
        topic,
        place.id(),
        place.offset(),
        log.start(),
        log.end(),
        known ? Math.max(0, log.end() - place.offset() - place.finished()) : -1,
        known ? Math.max(0, log.start() - place.offset()) : -1,
        stageOf(place),
        place.owner() == NO_OWNER ? null : members.get(place.owner()).id(),
        failure != null ? failure.message() : null);
  }
}
