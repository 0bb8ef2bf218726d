package dev.gyre.ring;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The partitions of one topic that have the same number of replicas, in order of index. That is the
 * whole topic, except while its replica count is being changed.
 */
record Group(List<PartitionId> partitions, int replicas) {
  /** Sorts, so that nothing later depends on the map's order. */
  static List<Group> of(Map<PartitionId, Integer> replicaCounts) {
    List<Map.Entry<PartitionId, Integer>> entries = new ArrayList<>(replicaCounts.size());
    replicaCounts.forEach((partition, count) -> entries.add(Map.entry(partition, count)));
    entries.sort(Group::compare);
    List<Group> groups = new ArrayList<>();
    List<PartitionId> run = new ArrayList<>();
    for (int i = 0; i < entries.size(); i++) {
      run.add(entries.get(i).getKey());
      if (i + 1 == entries.size() || compareGroups(entries.get(i), entries.get(i + 1)) != 0) {
        groups.add(new Group(List.copyOf(run), entries.get(i).getValue()));
        run.clear();
      }
    }
    return groups;
  }

  int size() {
    return partitions.size();
  }

  private static int compare(Map.Entry<PartitionId, Integer> a, Map.Entry<PartitionId, Integer> b) {
    int byGroup = compareGroups(a, b);
    return byGroup != 0 ? byGroup : Integer.compare(a.getKey().index(), b.getKey().index());
  }

  private static int compareGroups(
      Map.Entry<PartitionId, Integer> a, Map.Entry<PartitionId, Integer> b) {
    int byTopic = a.getKey().topic().compareTo(b.getKey().topic());
    return byTopic != 0 ? byTopic : a.getValue().compareTo(b.getValue());
  }
}
