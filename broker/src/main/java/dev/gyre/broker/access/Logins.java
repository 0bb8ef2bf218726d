package dev.gyre.broker.access;

import dev.gyre.broker.settings.SecuritySettings;
import dev.gyre.broker.settings.Text;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.security.ScramServer;
import dev.gyre.protocol.security.ScramVerifier;
import dev.gyre.protocol.security.Secret;
import dev.gyre.protocol.security.Tls;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a client shows into a {@link Caller}, on every listener of a secured broker. Nothing
 * that it answers tells an unknown user from a wrong password. Thread-safe.
 */
public final class Logins {
  private final Access access;
  private final Account broker;
  private final LongAdder refusals = new LongAdder();
  private final Function<String, ScramVerifier> decoys;

  Logins(Access access, Secret secret) {
    this.access = access;
    broker = new Account(Caller.BROKER, ScramVerifier.of(secret));
    decoys = ScramVerifier.decoys(secret);
  }

  /** One login by SCRAM-SHA-256, of a user or of another broker. For one thread. */
  public final class Attempt {
    private final ScramServer exchange = new ScramServer(this::find);
    private @Nullable Account account;

    private Attempt() {}

    /** As {@link ScramServer#respond}. */
    public byte[] respond(byte[] message) {
      return counted(() -> exchange.respond(message));
    }

    /** Present once the client has proved who it is. */
    public Optional<Caller> caller() {
      return claimed().filter(caller -> exchange.isComplete());
    }

    /**
     * For the log. A name that is nobody's is left out: it may be a password in the wrong field.
     */
    @Override
    public String toString() {
      return claimed().map(Caller::toString).orElse("an unknown user");
    }

    private Optional<Caller> claimed() {
      return Optional.ofNullable(account).map(Account::caller);
    }

    private ScramVerifier find(String name) {
      account =
          name.startsWith(SecuritySettings.BROKER_USER)
              ? byBroker(name.substring(SecuritySettings.BROKER_USER.length()))
              : access.account(name).orElse(null);
      return verifierOf(name, account);
    }
  }

  public Attempt scram() {
    return new Attempt();
  }

  /** Checks a plain password. It takes some milliseconds, so it is not for an event loop. */
  public Optional<Caller> byPassword(String name, String password) {
    Optional<Account> account = access.account(name);
    boolean matches = verifierOf(name, account.orElse(null)).matches(password);
    if (!matches) {
      refusals.increment();
    }
    return account.filter(found -> matches).map(Account::caller);
  }

  /**
   * The user whom the connection's certificate names.
   *
   * @throws GyreException with {@code LOGIN_FAILED}, and a message that the client may be shown
   */
  public Caller byCertificate(SSLSession session) {
    return counted(() -> userOf(session));
  }

  /** How many logins have been refused, on all listeners. */
  public long refusals() {
    return refusals.sum();
  }

  /** For a client that is turned away without having tried to log in. */
  public void countRefusal() {
    refusals.increment();
  }

  private <T> T counted(Supplier<T> step) {
    try {
      return step.get();
    } catch (GyreException refusal) {
      refusals.increment();
      throw refusal;
    }
  }

  /**
   * As {@link #byCertificate}, where the client may yet log in otherwise: no refusal is counted.
   */
  public Caller userOf(SSLSession session) {
    String name =
        Tls.nameOf(session)
            .orElseThrow(
                () ->
                    new GyreException(
                        ErrorCode.LOGIN_FAILED,
                        "The broker got no certificate with one common name (CN). A client sends its own only if it is signed by an authority in the broker's tls-ca."));
    return access
        .certified(name)
        .orElseThrow(
            () ->
                new GyreException(
                    ErrorCode.LOGIN_FAILED,
                    "The certificate is for %s, who is not among the users that `gyre user list` shows. Add that user, or use another certificate."
                        .formatted(Text.quote(name))));
  }

  /**
   * A broker may act for a user, and then has that user's rights alone. A user who does not exist
   * gets the same verifier, so that the salt tells nothing, and no rights.
   */
  private Account byBroker(String user) {
    return user.isEmpty()
        ? broker
        : new Account(
            access.account(user).map(Account::caller).orElse(Caller.ANYONE), broker.verifier());
  }

  private ScramVerifier verifierOf(String name, @Nullable Account account) {
    // Made for a real user too, so that the time tells nothing.
    ScramVerifier decoy = decoys.apply(name);
    return account == null || account.verifier() == null ? decoy : account.verifier();
  }
}
