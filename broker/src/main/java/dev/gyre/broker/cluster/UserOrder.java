package dev.gyre.broker.cluster;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.UserCountNode;
import dev.gyre.zookeeper.UserNode;
import dev.gyre.zookeeper.Users;
import dev.gyre.zookeeper.Write;
import java.util.List;
import java.util.Objects;

/** Stores a {@link UserEdit}, and keeps the users within their limit. */
final class UserOrder implements Intent {
  /** Every broker holds all of them in memory. */
  static final int MAX_USERS = 1000;

  private final String name;
  private final UserEdit edit;
  private boolean hasWritten;

  UserOrder(String name, UserEdit edit) {
    this.name = name;
    this.edit = edit;
  }

  @Override
  public List<Write> next(ClusterState state) {
    Users users = state.users();
    Stored<UserNode> stored = users.byName().get(name);
    UserNode current = stored == null ? null : stored.node();
    UserNode wanted = edit.apply(current, hasWritten);
    if (Objects.equals(wanted, current)) {
      return List.of();
    }
    hasWritten = true;
    if (stored == null) {
      return List.of(count(users, 1), requireNonNull(wanted).create());
    }
    // The count's version tells the user from a later one of its name, whose own starts again.
    return wanted == null
        ? List.of(count(users, -1), stored.delete())
        : List.of(count(users, 0), stored.replace(wanted));
  }

  @Override
  public boolean isOneStep() {
    return true;
  }

  private static Write count(Users users, int more) {
    Stored<UserCountNode> count = users.count();
    int total = (count == null ? 0 : count.node().users()) + more;
    if (more > 0 && total > MAX_USERS) {
      throw new GyreException(
          ErrorCode.LIMIT_EXCEEDED,
          "The cluster has %d users, which is the limit. `gyre user delete` makes room."
              .formatted(MAX_USERS));
    }
    var next = new UserCountNode(total);
    return count == null ? next.create() : count.replace(next);
  }
}
