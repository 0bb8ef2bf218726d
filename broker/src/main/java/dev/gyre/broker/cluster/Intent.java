package dev.gyre.broker.cluster;

import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.Write;
import java.util.List;
import java.util.UUID;

/** Something that a user asked for, as the writes that would make a given state agree with it. */
interface Intent {
  /**
   * The next transaction, or none once the state agrees. It is asked again after every attempt, so
   * it must recognise its own work: an attempt whose reply was lost may have succeeded.
   *
   * @throws GyreException if the request is refused
   */
  List<Write> next(ClusterState state);

  /** Whether a client may simply ask again when it cannot tell if the first request took effect. */
  default boolean isRepeatable() {
    return false;
  }

  /**
   * Whether one commit is all of it. Its trace can then be overwritten without it being made again.
   */
  default boolean isOneStep() {
    return false;
  }

  /** The same refusals, and no writes. */
  default Intent rehearsal() {
    return state -> {
      next(state);
      return List.of();
    };
  }

  /** The topics that must be placed before the user is answered. */
  default List<UUID> awaited(ClusterState state) {
    return List.of();
  }

  /**
   * Whether the controller and the leaders have done their part, which the user's answer waits for.
   */
  default boolean isCarriedOut(ClusterView view) {
    return true;
  }
}
