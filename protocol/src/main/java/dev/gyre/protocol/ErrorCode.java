package dev.gyre.protocol;

import java.util.Arrays;

/** Why something failed. The numbers travel on the wire and never change. */
public enum ErrorCode {
  /** A fault in Gyre, or a code from a newer version. */
  INTERNAL(1, false),
  /** The request breaks the protocol, or one of its values is out of range. */
  INVALID_REQUEST(2, false),
  INVALID_TOPIC_NAME(3, false),
  INVALID_SETTING(4, false),
  UNKNOWN_TOPIC(5, false),
  TOPIC_EXISTS(6, false),
  UNKNOWN_PARTITION(7, false),
  /** The broker does not lead the partition. The client looks the owner up again. */
  NOT_LEADER(8, true),
  /** A broker or ZooKeeper cannot be reached, or is busy, starting or stopping. */
  UNAVAILABLE(9, true),
  /** The deadline passed. The message says whether the request may have taken effect. */
  TIMED_OUT(10, false),
  RECORD_TOO_LARGE(11, false),
  /** A batch fails its checksum or does not parse. */
  CORRUPT_BATCH(12, false),
  /** A batch does not follow the last one that the partition has from its producer. */
  OUT_OF_SEQUENCE(13, false),
  /** The partition cannot remember another producer until an idle one has expired. */
  TOO_MANY_PRODUCERS(14, true),
  /** The broker's disk is at its free-space floor. */
  DISK_FULL(15, false),
  /** The broker could not open or read a file. */
  STORAGE_FAILED(16, true),
  OFFSET_OUT_OF_RANGE(17, false),
  /** A stated limit, such as the number of partitions, would be passed. */
  LIMIT_EXCEEDED(18, false),
  /** The other end is not Gyre, or has no protocol version in common with this one. */
  INCOMPATIBLE_PEER(19, false),
  /** The client has been closed. */
  CLOSED(20, false),
  /** The calling thread was interrupted while it waited. Its flag is set again. */
  INTERRUPTED(21, false),
  /** A broker and ZooKeeper disagree about the cluster, its format, or who has the broker's id. */
  CLUSTER_MISMATCH(22, false),
  /** The connection was lost before a change was answered, so it may have been made. */
  UNANSWERED(23, false),
  /** Fewer of a partition's replicas are in sync and in reach than its {@code min-in-sync}. */
  NOT_ENOUGH_REPLICAS(24, true),
  /** The batch is in the leader's log, and the leader cannot say whether it will be committed. */
  UNCOMMITTED(25, true),
  /** The consumer has been evicted from its group, or does not own the partition. */
  NOT_MEMBER(26, false),
  UNKNOWN_GROUP(27, false),
  /** The change cannot be made while the group has members. */
  GROUP_ACTIVE(28, false),
  /** A record for a compacted topic has no key. */
  MISSING_KEY(29, false),
  /** As {@link #OUT_OF_SEQUENCE}, where the partition remembers nothing of the producer. */
  UNKNOWN_PRODUCER(30, false),
  /** A later epoch of the producer, or a later process of the group's member, has taken over. */
  FENCED(31, false),
  /** The group's members have to join again. */
  REBALANCING(32, false),
  /** The group has gathered again since the member last joined. */
  STALE_GENERATION(33, false),
  /** The group has members of another kind. */
  INCOMPATIBLE_MEMBER(34, false),
  INVALID_SESSION_TIMEOUT(35, false),
  /**
   * The partition continues in its children. A batch is not in it and never will be, and a reader
   * has had all of it.
   */
  SEALED(36, false),
  /** The broker does not accept the credentials, or has withdrawn the user. */
  LOGIN_FAILED(37, false),
  /** The user lacks the right to do this. */
  FORBIDDEN(38, false),
  /** A certificate is not trusted, or only one of the two ends speaks TLS. */
  TLS_FAILED(39, false),
  UNKNOWN_USER(40, false),
  USER_EXISTS(41, false);

  private final int number;
  private final boolean passing;

  ErrorCode(int number, boolean passing) {
    this.number = number;
    this.passing = passing;
  }

  public int number() {
    return number;
  }

  /** Whether the same request may succeed later. The clients retry these until their deadline. */
  public boolean isPassing() {
    return passing;
  }

  /**
   * Whether it may pass with another route: something else may have taken a dead broker's address.
   */
  public boolean callsForLookup() {
    return passing || this == INCOMPATIBLE_PEER;
  }

  /** Whether a connection was refused for a reason that only a person can remove. */
  public boolean barsEntry() {
    return this == LOGIN_FAILED || this == TLS_FAILED;
  }

  /** Whether a batch was refused for its place in its producer's sequence. */
  public boolean isOutOfSequence() {
    return this == OUT_OF_SEQUENCE || this == UNKNOWN_PRODUCER || this == FENCED;
  }

  public static ErrorCode of(int number) {
    return Arrays.stream(values()).filter(c -> c.number == number).findAny().orElse(INTERNAL);
  }
}
