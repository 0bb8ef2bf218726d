package dev.gyre.broker.access;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.controller.Standing;
import dev.gyre.protocol.message.CatchUp;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.message.ListUsers;
import dev.gyre.protocol.message.Right;
import dev.gyre.protocol.message.UserChange;
import dev.gyre.protocol.message.UserInfo;
import dev.gyre.zookeeper.Stored;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Users are for the cluster's administrators to see and change. Any other sees only itself. */
public final class GuardedUsers {
  private static final Logger LOG = LoggerFactory.getLogger(GuardedUsers.class);

  /** So many of the largest users fit in a frame. */
  private static final int PAGE = 25;

  private final Visit visit;
  private final Unguarded unguarded;
  private final Cluster cluster;

  GuardedUsers(Visit visit, Unguarded unguarded) {
    this.visit = visit;
    this.unguarded = unguarded;
    cluster = unguarded.cluster();
  }

  /**
   * Stores the change, and has every running broker put it in force before it answers. Clients do
   * not repeat what is forbidden, so a right has to hold everywhere once it is said to be granted.
   */
  public CompletableFuture<UserChange.Reply> change(UserChange change) {
    return visit.attempt(
        rights -> {
          rights.requireCluster(Right.ADMIN);
          return cluster
              .admin()
              .editUser(change.user(), UserRules.editFor(change))
              .thenCompose(
                  stored -> {
                    LOG.info("On the order of {}, {}.", visit.caller(), change);
                    return unguarded.peers().askAll(new CatchUp());
                  })
              .thenApply(this::unconfirmedIn);
        });
  }

  /** For brokers only. It completes once all that ZooKeeper held is in force here. */
  public CompletableFuture<Void> catchUp() {
    return visit.attempt(
        rights -> {
          rights.requireBroker();
          return cluster.admin().catchUp();
        });
  }

  public UserInfo describe(String name) {
    if (!isSelf(name)) {
      visit.rights().requireCluster(Right.ADMIN);
    }
    return visible()
        .filter(user -> user.name().equals(name))
        .findAny()
        .orElseThrow(() -> UserRules.unknown(name));
  }

  public ListUsers.Reply list(ListUsers request) {
    return new ListUsers.Reply(
        visible()
            .filter(user -> user.name().compareTo(request.after()) > 0)
            .sorted(Comparator.comparing(UserInfo::name))
            .limit(PAGE)
            .toList());
  }

  private Stream<UserInfo> visible() {
    boolean seesAll = visit.rights().mayCluster(Right.ADMIN);
    return Stream.concat(
        visit.accounts().builtIn().filter(user -> seesAll).stream(),
        cluster.view().standing().state().users().byName().values().stream()
            .map(Stored::node)
            .filter(user -> seesAll || isSelf(user.name()))
            .map(
                user ->
                    new UserInfo(
                        user.name(),
                        user.verifier() != null,
                        Grants.aclsOf(user),
                        user.produceRate(),
                        user.consumeRate())));
  }

  private boolean isSelf(String name) {
    return visit.caller().kind() == Caller.Kind.USER && visit.caller().name().equals(name);
  }

  /**
   * This broker has it already. One whose port refuses serves nobody, and reads the users before it
   * does again.
   */
  private UserChange.Reply unconfirmedIn(Map<Integer, Optional<Done>> replies) {
    Standing standing = cluster.view().standing();
    return new UserChange.Reply(
        replies.entrySet().stream()
            .filter(
                reply ->
                    reply.getValue().isEmpty()
                        && reply.getKey() != unguarded.broker()
                        && !standing.isRefusing(reply.getKey()))
            .map(Map.Entry::getKey)
            .toList());
  }
}
