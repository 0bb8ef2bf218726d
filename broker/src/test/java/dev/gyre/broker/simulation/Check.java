package dev.gyre.broker.simulation;

import java.util.function.Supplier;

/** What must hold in every run. */
enum Check {
  COMMITTED_IS_ON_EVERY_WHOLE_REPLICA,
  LEADER_HAS_ALL_THAT_IS_COMMITTED,
  ACKNOWLEDGED_IS_COMMITTED,
  STORED_ONCE_AND_IN_ORDER,
  ONE_RECORD_PER_OFFSET,
  CONSUMERS_SEE_ONLY_COMMITTED,
  END_NEVER_GOES_BACK,
  SET_KEEPS_ITS_MINIMUM,
  NO_LOSS_WHILE_A_REPLICA_IS_WHOLE,
  LONGEST_LOG_WINS,
  NEVER_OUTDATED,
  NO_SEND_IS_REFUSED_FOR_GOOD,
  DROPPED_ONLY_ON_AN_ORDER,
  DROPPED_ONLY_WHEN_REPLACED,
  CONFIRMED_DROP_IS_DURABLE,
  NEW_COPY_IS_ON_DISK,
  MOVE_KEEPS_GOOD_COPIES,
  MOVE_HAS_A_CAUSE,
  LOST_ONLY_AFTER_HEAL_AFTER,
  CANCEL_LEAVES_NO_TARGET,
  THROTTLE_OUTLASTS_ITS_MOVES,
  SECOND_REBALANCE_MOVES_NOTHING,
  PROGRESS,
  QUIET_WHEN_IDLE;

  /** A check has failed. */
  static final class Violation extends AssertionError {
    private Violation(Check check, String detail) {
      super(check + ": " + detail);
    }
  }

  void require(boolean holds, Supplier<String> detail) {
    if (!holds) {
      throw new Violation(this, detail.get());
    }
  }
}
