package dev.gyre.client;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.security.ScramClient;
import dev.gyre.protocol.security.Secret;
import dev.gyre.protocol.security.TlsFiles;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How a client logs in to a secured cluster, always over TLS. Immutable, and fit for any number of
 * clients. Its {@link #toString} shows no password.
 *
 * <pre>{@code
 * Credentials.passwordFile("billing", Path.of("billing.password")).trusting(Path.of("ca.pem"))
 * }</pre>
 *
 * <p>A client reads the PEM files when it connects, and follows their changes while it runs. A
 * broker's certificate must name the host at which the client finds it. A refused login or
 * certificate is not retried: the call fails with {@code LOGIN_FAILED} or {@code TLS_FAILED}.
 */
public final class Credentials {
  private static final int MAX_USER_CHARS = 255;
  private static final Credentials NONE = new Credentials(null, null);

  private final @Nullable TlsFiles tls;
  private final @Nullable ScramClient scram;
  private final UnaryOperator<Address> dial;

  private Credentials(@Nullable TlsFiles tls, @Nullable ScramClient scram) {
    this(tls, scram, UnaryOperator.identity());
  }

  private Credentials(
      @Nullable TlsFiles tls, @Nullable ScramClient scram, UnaryOperator<Address> dial) {
    this.tls = tls;
    this.scram = scram;
    this.dial = dial;
  }

  /** For a cluster that is not secured: no TLS, and no login. It is the default. */
  public static Credentials none() {
    return NONE;
  }

  /**
   * Logs in with SCRAM-SHA-256, so the password itself is never sent.
   *
   * @throws GyreException with {@code INVALID_SETTING} if either is empty, or more than a line
   */
  public static Credentials password(String user, String password) {
    if (!user.matches("\\P{Cc}{1," + MAX_USER_CHARS + "}")) {
      throw new GyreException(
          ErrorCode.INVALID_SETTING,
          "A user's name is one line of 1 to " + MAX_USER_CHARS + " characters.");
    }
    return new Credentials(
        new TlsFiles(null, null, null), new ScramClient(user, Secret.of(password, "the password")));
  }

  /** As {@link #password}. The file is read now, without its byte order mark and line end. */
  public static Credentials passwordFile(String user, Path file) {
    return password(user, Secret.read(requireNonNull(file, "file")).reveal());
  }

  /**
   * Logs in as the user whom the certificate's common name (CN) names.
   *
   * @param certificate PEM, followed by any intermediates
   * @param key PEM, without a passphrase
   */
  public static Credentials certificate(Path certificate, Path key) {
    return new Credentials(
        new TlsFiles(requireNonNull(certificate, "certificate"), requireNonNull(key, "key"), null),
        null);
  }

  /**
   * The same login, for brokers whose certificates are signed by an authority in this PEM file. By
   * default the JVM's authorities are trusted.
   *
   * @throws IllegalStateException for {@link #none}
   */
  public Credentials trusting(Path authorities) {
    if (tls == null) {
      throw new IllegalStateException(
          "A secured cluster needs a login. Begin with password(...) or certificate(...).");
    }
    return new Credentials(
        new TlsFiles(tls.certificate(), tls.key(), requireNonNull(authorities, "authorities")),
        scram,
        dial);
  }

  /** For Gyre's own use. */
  public Optional<TlsFiles> tls() {
    return Optional.ofNullable(tls);
  }

  /** For Gyre's own use. */
  public Optional<ScramClient> scram() {
    return Optional.ofNullable(scram);
  }

  /** For Gyre's own use: a client inside a broker connects elsewhere than clients are told to. */
  public Credentials dialling(UnaryOperator<Address> inPlaceOf) {
    return new Credentials(tls, scram, inPlaceOf);
  }

  /** For Gyre's own use. */
  public UnaryOperator<Address> dial() {
    return dial;
  }

  @Override
  public String toString() {
    if (tls == null) {
      return "no credentials";
    }
    return scram == null
        ? "the certificate in " + tls.certificate()
        : "the password of " + scram.user();
  }
}
