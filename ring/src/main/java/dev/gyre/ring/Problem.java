package dev.gyre.ring;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * The partitions to place and the ring to place them on. Inside the solver, partitions are numbered
 * group after group, and brokers by their index among the ring's members.
 */
final class Problem {
  final Ring ring;
  final Shares shares;
  final List<Group> groups;
  final List<PartitionId> partitions = new ArrayList<>();
  final int brokers;

  /** By partition. */
  final int[] groupOf;

  /** By partition: the point of the circle where its walk starts. */
  final int[] start;

  Problem(Ring ring, Shares shares, List<Group> groups) {
    this.ring = ring;
    this.shares = shares;
    this.groups = groups;
    this.brokers = ring.members().size();
    groupOf = new int[groups.stream().mapToInt(Group::size).sum()];
    for (int group = 0; group < groups.size(); group++) {
      int first = partitions.size();
      partitions.addAll(groups.get(group).partitions());
      Arrays.fill(groupOf, first, partitions.size(), group);
    }
    start = partitions.stream().mapToInt(ring.circle()::start).toArray();
  }

  int size() {
    return groupOf.length;
  }

  int replicas() {
    return groups.stream().mapToInt(group -> group.size() * group.replicas()).sum();
  }

  /** For each partition, those of its brokers that are on the ring, once each and in order. */
  int[][] read(Map<PartitionId, List<Integer>> assignment) {
    int[][] read = new int[size()][];
    for (int p = 0; p < read.length; p++) {
      List<Integer> ids = assignment.getOrDefault(partitions.get(p), List.of());
      int[] held = new int[ids.size()];
      int count = 0;
      for (int id : ids) {
        int broker = ring.indexOf(id);
        if (broker >= 0 && !contains(held, count, broker)) {
          held[count++] = broker;
        }
      }
      read[p] = count == held.length ? held : Arrays.copyOf(held, count);
    }
    return read;
  }

  void write(int[][] brokers, Map<PartitionId, List<Integer>> result) {
    for (int p = 0; p < size(); p++) {
      int[] row = brokers[p];
      Integer[] ids = new Integer[row.length];
      Arrays.setAll(ids, i -> ring.members().get(row[i]).id());
      result.put(partitions.get(p), List.of(ids));
    }
  }

  /** Lists each leader first, then the replicas that stay in their old order, then the new ones. */
  static int[][] ordered(int[][] leaders, int[][] replicas, int[][] before) {
    int[][] ordered = new int[replicas.length][];
    for (int p = 0; p < ordered.length; p++) {
      ordered[p] = new int[replicas[p].length];
      int count = 0;
      for (int[] candidates : new int[][] {leaders[p], before[p], replicas[p]}) {
        for (int broker : candidates) {
          if (contains(replicas[p], broker) && !contains(ordered[p], count, broker)) {
            ordered[p][count++] = broker;
          }
        }
      }
    }
    return ordered;
  }

  /** How many brokers of {@code wanted} are not in the same row of {@code held}. */
  static long missing(int[][] held, int[][] wanted) {
    long missing = 0;
    for (int p = 0; p < held.length; p++) {
      for (int broker : wanted[p]) {
        missing += contains(held[p], broker) ? 0 : 1;
      }
    }
    return missing;
  }

  static int first(int[] brokers) {
    return brokers.length == 0 ? FlowNetwork.NONE : brokers[0];
  }

  static boolean contains(int[] brokers, int broker) {
    return contains(brokers, brokers.length, broker);
  }

  static boolean contains(int[] brokers, int count, int broker) {
    for (int i = 0; i < count; i++) {
      if (brokers[i] == broker) {
        return true;
      }
    }
    return false;
  }
}
