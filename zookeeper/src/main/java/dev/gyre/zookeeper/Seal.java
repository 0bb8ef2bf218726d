package dev.gyre.zookeeper;

/**
 * The end of a partition that continues in its children. The controller orders it. The leader then
 * takes no new batch, and stores the end once every in-sync replica has exactly its log.
 *
 * <p>It is part of the partition's node, so no leader can be elected without knowing of it, and no
 * deposed one can store an end.
 *
 * @param end -1 until the leader has stored it
 */
public record Seal(long end) {
  public static final Seal ORDERED = new Seal(-1);
}
