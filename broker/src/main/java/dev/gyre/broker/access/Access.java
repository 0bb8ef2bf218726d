package dev.gyre.broker.access;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.GyreException;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All that a listener is given: who can log in, and the services as guarded for each caller. */
public final class Access {
  private final Accounts accounts;
  private final Unguarded unguarded;
  private final @Nullable Logins logins;

  public Access(Accounts accounts, Unguarded unguarded) {
    this.accounts = accounts;
    this.unguarded = unguarded;
    logins = accounts.secret().map(secret -> new Logins(this, secret)).orElse(null);
  }

  /** Whether callers have to log in. */
  public boolean isSecured() {
    return accounts.isSecured();
  }

  /** How callers log in, if it {@link #isSecured}. */
  public Logins logins() {
    return requireNonNull(logins, "This broker is not secured");
  }

  /** The user of this name, for a login by password. */
  public Optional<Account> account(String name) {
    return accounts.find(name);
  }

  /**
   * The user that a verified certificate names. That is never the built-in one, or anyone who can
   * get a certificate for so common a name would have every right.
   */
  public Optional<Caller> certified(String name) {
    return name.equals(Accounts.ADMIN) ? Optional.empty() : account(name).map(Account::caller);
  }

  /**
   * The services for a connection, to be closed with it.
   *
   * @param dismiss called when the caller's user is deleted or gets another password, on any thread
   *     and maybe before this returns. It closes the connection, and must not block.
   */
  public Services open(Caller caller, Consumer<GyreException> dismiss) {
    var visit = new Visit(accounts, caller, dismiss);
    accounts.watch(visit);
    return new Services(visit, unguarded);
  }

  /** The services for a single request. They need no closing. */
  public Services servicesFor(Caller caller) {
    return new Services(new Visit(accounts, caller, why -> {}), unguarded);
  }
}
