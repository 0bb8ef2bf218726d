package dev.gyre.broker.access;

import dev.gyre.broker.cluster.ClusterAdmin;
import dev.gyre.broker.cluster.UserEdit;
import dev.gyre.broker.settings.Text;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Acl;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.protocol.message.UserChange;
import dev.gyre.protocol.security.ScramVerifier;
import dev.gyre.zookeeper.UserNode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What each change does to a user, and which changes are refused whoever asks. */
final class UserRules {
  /** With the limit on a name, this keeps a user's node under 200 KB. */
  static final int MAX_ACLS = 200;

  /** Below this a client could not even get its requests through. */
  static final long MIN_RATE = 1024;

  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._@-]{0,127}");

  private UserRules() {}

  /** Throws {@link GyreException} for what is wrong whatever is stored. */
  static UserEdit editFor(UserChange change) {
    String name = change.user();
    checkName(name);
    if (change instanceof UserChange.SetLogin login) {
      return login(login);
    } else if (change instanceof UserChange.SetAcls acls) {
      acls.acls().forEach(UserRules::check);
      return (current, isRepeat) -> withAcls(existing(name, current), acls, isRepeat);
    } else if (change instanceof UserChange.SetQuotas quotas) {
      return (current, isRepeat) -> {
        UserNode user = existing(name, current);
        return user.withRates(
            rate(quotas.produceRate(), user.produceRate()),
            rate(quotas.consumeRate(), user.consumeRate()));
      };
    } else if (change instanceof UserChange.Delete) {
      return (current, isRepeat) -> {
        if (!isRepeat) {
          existing(name, current);
        }
        return null;
      };
    }
    throw new IllegalStateException("Nothing carries out " + change.getClass());
  }

  static GyreException unknown(String name) {
    return new GyreException(
        ErrorCode.UNKNOWN_USER,
        "There is no user %s. `gyre user list` shows those that exist."
            .formatted(Text.quote(name)));
  }

  private static UserEdit login(UserChange.SetLogin change) {
    String name = change.user();
    String verifier =
        change.verifier().isEmpty() ? null : ScramVerifier.parse(change.verifier()).encode();
    UUID credential = UUID.randomUUID();
    return (current, isRepeat) -> {
      if (current != null && current.credential().equals(credential)) {
        return current;
      }
      if (!change.isNew()) {
        return existing(name, current).withLogin(credential, verifier);
      }
      if (current != null) {
        throw new GyreException(
            ErrorCode.USER_EXISTS,
            "User %1$s exists already. `gyre user password %1$s` gives it another password."
                .formatted(name));
      }
      return new UserNode(name, credential, verifier, List.of(), Quota.NO_LIMIT, Quota.NO_LIMIT);
    };
  }

  /** To revoke what was never granted is refused, or a slip would pass for a revocation. */
  private static UserNode withAcls(UserNode user, UserChange.SetAcls change, boolean isRepeat) {
    var grants = new LinkedHashSet<>(user.grants());
    for (Acl acl : new LinkedHashSet<>(change.acls())) {
      if (change.granted()) {
        grants.add(Grants.of(acl));
      } else if (!grants.remove(Grants.of(acl)) && !isRepeat) {
        throw invalid(
            "User %s was not granted `%s`, so nothing was revoked. `gyre acl list %1$s` shows what was."
                .formatted(user.name(), acl));
      }
    }
    if (grants.size() > MAX_ACLS) {
      throw new GyreException(
          ErrorCode.LIMIT_EXCEEDED,
          "User %s would have %d ACLs, and the limit is %d. A prefix can stand for many names."
              .formatted(user.name(), grants.size(), MAX_ACLS));
    }
    return user.withGrants(List.copyOf(grants));
  }

  private static long rate(long wanted, long current) {
    if (wanted != 0 && wanted < MIN_RATE) {
      throw invalid("A quota is %d bytes a second or more, not %d.".formatted(MIN_RATE, wanted));
    }
    return wanted == 0 ? current : wanted;
  }

  private static UserNode existing(String name, @Nullable UserNode current) {
    if (current == null) {
      throw unknown(name);
    }
    return current;
  }

  private static void checkName(String name) {
    if (name.equals(Accounts.ADMIN)) {
      throw invalid(
          "User admin is built in, with every right and no quota. Its password is in each broker's admin-password-file.");
    }
    if (!NAME.matcher(name).matches()) {
      throw invalid(
          "%s cannot be a user's name. That has 1 to 128 letters, digits and any of . _ @ -, and starts with a letter or digit."
              .formatted(Text.quote(name)));
    }
  }

  private static void check(Acl acl) {
    String name = acl.resource().name();
    String problem =
        switch (acl.resource().kind()) {
          case CLUSTER ->
              acl.right() == Right.WRITE || !name.isEmpty()
                  ? "The cluster has no name, and the rights to it are read and admin."
                  : null;
          case TOPIC -> topicProblem(name, ClusterAdmin.isTopicName(name));
          // No topic is named "." or "..", but one can start so.
          case TOPIC_PREFIX ->
              topicProblem(name, name.matches("\\.{0,2}") || ClusterAdmin.isTopicName(name));
          case GROUP, GROUP_PREFIX -> {
            if (!name.isEmpty() || acl.resource().kind() == Resource.Kind.GROUP) {
              Groups.checkName(name);
            }
            yield null;
          }
        };
    if (problem != null) {
      throw invalid(problem);
    }
  }

  private static @Nullable String topicProblem(String name, boolean isPossible) {
    if (name.equals(Groups.TOPIC)) {
      return Groups.TOPIC + " takes no ACLs. Grant rights to groups instead.";
    }
    return isPossible
        ? null
        : "No topic's name is or starts with %s. There are no wildcards: --topic-prefix covers every name that starts with it."
            .formatted(Text.quote(name));
  }

  private static GyreException invalid(String message) {
    return new GyreException(ErrorCode.INVALID_REQUEST, message);
  }
}
