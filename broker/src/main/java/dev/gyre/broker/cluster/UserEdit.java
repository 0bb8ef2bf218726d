package dev.gyre.broker.cluster;

import dev.gyre.zookeeper.UserNode;
import org.jspecify.annotations.Nullable;

/** A change of one user, as a function of what is stored. Null stands for no such user. */
public interface UserEdit {
  /**
   * It may run several times, and may refuse with a {@link GyreException}.
   *
   * @param isRepeat whether an earlier result may have been stored, so that this is its own work
   */
  @Nullable UserNode apply(@Nullable UserNode current, boolean isRepeat);
}
