package dev.gyre.ring;

import java.util.List;

/**
 * A split of one partition into two, or a merge of two into one. The children take the topic's next
 * free numbers, the lower range first.
 *
 * @param parents the lower range first
 * @param cut the first point of the upper range: a child's in a split, and a parent's in a merge
 */
public record Reshape(List<Integer> parents, long cut) {
  public Reshape {
    parents = List.copyOf(parents);
    if (parents.isEmpty() || parents.size() > 2) {
      throw new IllegalArgumentException(
          "A split has one parent and a merge two, not " + parents + ".");
    }
  }

  public static Reshape split(int parent, long cut) {
    return new Reshape(List.of(parent), cut);
  }

  public int childCount() {
    return parents.size() == 1 ? 2 : 1;
  }
}
