package dev.gyre.broker.access;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.broker.settings.SecuritySettings;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.UserInfo;
import dev.gyre.protocol.security.ScramVerifier;
import dev.gyre.protocol.security.Secret;
import dev.gyre.zookeeper.UserNode;
import dev.gyre.zookeeper.Users;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The users as this broker last saw them, and the connections that have to hear of a change. */
public final class Accounts implements AutoCloseable {
  /** The built-in user. */
  public static final String ADMIN = "admin";

  private static final Logger LOG = LoggerFactory.getLogger(Accounts.class);

  private final boolean secured;
  private final Optional<Secret> secret;
  private final Set<Visit> visits = ConcurrentHashMap.newKeySet();
  private final Map<String, Entry> builtIn;

  /** Its thread starts when a quota first holds someone back, with one task for each quota. */
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "gyre-quotas"));

  private volatile Map<String, Entry> entries;
  private Users applied = Users.NONE;

  /** The quotas outlive a change of the user, so that no change forgives a debt. */
  record Entry(Account account, Rights rights, Quota produce, Quota consume) {}

  /** The built-in user exists only if the settings have its password. */
  public Accounts(SecuritySettings settings) {
    secured = settings.isSecured();
    secret = settings.secret();
    builtIn =
        settings
            .adminPassword()
            .map(this::adminOf)
            .map(admin -> Map.of(ADMIN, admin))
            .orElse(Map.of());
    entries = builtIn;
  }

  /** Takes the users over, and tells the connections of those that have changed. For one thread. */
  public void apply(Users users) {
    if (!secured || users.equals(applied)) {
      return;
    }
    Map<String, Entry> before = entries;
    var after = new HashMap<String, Entry>();
    users
        .byName()
        .forEach(
            (name, stored) -> {
              Entry known = before.get(name);
              boolean same = known != null && stored.equals(applied.byName().get(name));
              after.put(name, same ? requireNonNull(known) : entryOf(stored.node(), known));
            });
    after.remove(ADMIN);
    after.putAll(builtIn);
    applied = users;
    entries = after;
    for (Visit visit : visits) {
      String name = visit.caller().name();
      if (!Objects.equals(before.get(name), after.get(name))) {
        visit.review();
      }
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  boolean isSecured() {
    return secured;
  }

  Optional<Secret> secret() {
    return secret;
  }

  Optional<UserInfo> builtIn() {
    return find(ADMIN)
        .map(admin -> new UserInfo(ADMIN, true, Rights.OF_ADMIN, Quota.NO_LIMIT, Quota.NO_LIMIT));
  }

  Optional<Account> find(String name) {
    return Optional.ofNullable(entries.get(name)).map(Entry::account);
  }

  /**
   * Null for a caller that no rule or quota applies to.
   *
   * @throws GyreException if the caller has not logged in, or its login is void
   */
  @Nullable Entry entryOf(Caller caller) {
    if (!secured || caller.kind() == Caller.Kind.BROKER) {
      return null;
    }
    if (caller.kind() != Caller.Kind.USER) {
      throw new GyreException(
          ErrorCode.FORBIDDEN, "This broker is secured, and serves only those who have logged in.");
    }
    Entry entry = entries.get(caller.name());
    if (entry == null || !entry.account.caller().equals(caller)) {
      throw new GyreException(
          ErrorCode.LOGIN_FAILED,
          entry == null
              ? "User %s has been deleted. Connect as another user.".formatted(caller.name())
              : "User %s's password has been changed. Connect with the new one."
                  .formatted(caller.name()));
    }
    return entry;
  }

  void watch(Visit visit) {
    if (secured && visit.caller().kind() == Caller.Kind.USER) {
      visits.add(visit);
      // The user may have changed since the login began.
      visit.review();
    }
  }

  void unwatch(Visit visit) {
    visits.remove(visit);
  }

  private Entry entryOf(UserNode user, @Nullable Entry known) {
    var entry =
        new Entry(
            new Account(
                new Caller(Caller.Kind.USER, user.name(), user.credential()), verifierOf(user)),
            new Rights(user.name(), Grants.aclsOf(user)),
            known == null ? newQuota() : known.produce,
            known == null ? newQuota() : known.consume);
    entry.produce.setRate(user.produceRate());
    entry.consume.setRate(user.consumeRate());
    return entry;
  }

  private Entry adminOf(Secret password) {
    return new Entry(
        new Account(new Caller(Caller.Kind.USER, ADMIN, Caller.FIXED), ScramVerifier.of(password)),
        new Rights(ADMIN, Rights.OF_ADMIN),
        newQuota(),
        newQuota());
  }

  /** One user's damaged node must not keep the broker from following the cluster. */
  private static @Nullable ScramVerifier verifierOf(UserNode user) {
    try {
      return user.verifier() == null ? null : ScramVerifier.parse(user.verifier());
    } catch (GyreException unreadable) {
      LOG.warn("The password of {} is unreadable. Set it again with `gyre user password`.", user);
      return null;
    }
  }

  private Quota newQuota() {
    return new Quota(System::nanoTime, this::schedule);
  }

  private void schedule(Runnable task, long delayNanos) {
    try {
      timer.schedule(task, delayNanos, NANOSECONDS);
    } catch (RejectedExecutionException stopping) {
      // Whoever waits is about to lose the connection.
    }
  }
}
