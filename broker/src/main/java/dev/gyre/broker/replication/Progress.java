package dev.gyre.broker.replication;

import org.jspecify.annotations.Nullable;

/** What a leader knows of one follower, in one epoch. */
final class Progress {
  static final int NOT_ASKED = -1;

  final Leader leader;
  final int broker;

  /** The connection of its stream, while it has one. */
  @Nullable Audience link;

  /** The run and the stream of its latest request. */
  long run = -1;

  long stream = -1;

  /**
   * That run's log matches the leader's up to here, and is durable. It is -1 until the run says so.
   */
  long reached = -1;

  long toldCommit = -1;

  /** Where it has been told to start on its stream, and where it has said that it does. */
  long toldStart;

  long start;

  /**
   * Whether commits wait for it, as they do from before it has a seat until ZooKeeper has stored
   * its removal.
   */
  boolean awaited;

  /**
   * A write that gives it a seat may yet land, for as long as the partition's node has this
   * version.
   */
  int askedAtVersion = NOT_ASKED;

  /**
   * The commit offset at the last tick. A follower that gets there within a tick is nearly in sync.
   */
  long lastTicksCommit = Long.MAX_VALUE;

  /** Ticks in which it was that near, while it was not awaited. */
  int nearTicks;

  /** Ticks in a row in which it owed something and gave nothing. */
  int idleTicks;

  /** Ticks in a row in which it could have taken over. */
  int steadyTicks;

  Progress(Leader leader, int broker) {
    this.leader = leader;
    this.broker = broker;
  }

  /** Commits must not wait at the pace of a move. */
  void setAwaited(boolean now) {
    if (now && !awaited && link != null) {
      link.unpace(this);
    }
    awaited = now;
  }

  void detach() {
    if (link != null) {
      link.end(stream);
      link = null;
    }
  }
}
