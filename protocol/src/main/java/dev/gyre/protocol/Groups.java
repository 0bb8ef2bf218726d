package dev.gyre.protocol;

import java.time.Duration;

/** What clients and brokers agree on about consumer groups. */
public final class Groups {
  /**
   * The topic that holds all groups. Looking it up with leave to create it does so in any cluster.
   */
  public static final String TOPIC = "__gyre_groups";

  public static final int PARTITIONS = 12;
  public static final long NO_OFFSET = -1;

  public static final int MAX_NAME_CHARS = 255;
  public static final int MAX_MEMBERS = 1000;

  /** The most partitions that one request may name. */
  public static final int MAX_PARTS = 512;

  /** The most finished ranges above one offset. */
  public static final int MAX_FINISHED_RANGES = 1024;

  public static final Duration MIN_SESSION = Duration.ofSeconds(1);
  public static final Duration MAX_SESSION = Duration.ofMinutes(30);

  private Groups() {}

  /**
   * The partition of {@link #TOPIC} that holds the group. {@link String#hashCode} is fixed by its
   * contract.
   */
  public static int partitionOf(String group) {
    return Math.floorMod(group.hashCode(), PARTITIONS);
  }

  /** Throws {@link GyreException} unless a group or a member can have this name. */
  public static String checkName(String name) {
    if (name.isBlank()
        || name.length() > MAX_NAME_CHARS
        || name.codePoints().anyMatch(Groups::isUnprintable)) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST,
          "The name of a group or a member takes 1 to %d printable characters."
              .formatted(MAX_NAME_CHARS));
    }
    return name;
  }

  /** The refusal of a user's change to {@link #TOPIC}. */
  public static GyreException reserved() {
    return new GyreException(
        ErrorCode.INVALID_TOPIC_NAME,
        TOPIC + " holds the consumer groups, and only Gyre changes it. See `gyre group`.");
  }

  private static boolean isUnprintable(int codePoint) {
    return Character.isISOControl(codePoint) || Character.getType(codePoint) == Character.SURROGATE;
  }
}
