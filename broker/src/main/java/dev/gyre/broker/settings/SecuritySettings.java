package dev.gyre.broker.settings;

import dev.gyre.broker.settings.Setting.Kind;
import dev.gyre.client.Credentials;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.security.Secret;
import dev.gyre.protocol.security.TlsFiles;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a broker is secured. With a certificate all its ports speak TLS only, and demand a login.
 *
 * @param tls present if it is secured
 * @param secret what brokers log in to each other with; present if it is secured
 * @param insecure whether it may listen beyond loopback all the same if it is not
 */
public record SecuritySettings(
    Optional<TlsFiles> tls,
    Optional<Secret> secret,
    Optional<Secret> adminPassword,
    Duration loginTimeout,
    boolean insecure) {
  public static final String SECRET_VARIABLE = "GYRE_SECRET";
  public static final String ADMIN_PASSWORD_VARIABLE = "GYRE_ADMIN_PASSWORD";

  /** Who brokers log in to each other as. No user can have this name. */
  public static final String BROKER_USER = "(broker)";

  /** Anyone who reaches a port can collect what guesses at the secret can be tried against. */
  private static final int MIN_SECRET_CHARS = 16;

  static final Kind<Path> FILE = new Kind<>("a file", Path::of, path -> !path.toString().isEmpty());

  private static final Setting<Path> TLS_CERT =
      new Setting<>(
          "tls-cert",
          null,
          FILE,
          "The broker's certificate in PEM form, followed by any intermediates. With it every port speaks TLS only, and demands a login.");
  private static final Setting<Path> TLS_KEY =
      new Setting<>(
          "tls-key",
          null,
          FILE,
          "The certificate's private key in PEM form, without a passphrase.");
  private static final Setting<Path> TLS_CA =
      new Setting<>(
          "tls-ca",
          null,
          FILE,
          "The authorities that sign brokers' and users' certificates. Without it the JVM's are trusted for brokers, and none for users.");
  private static final Setting<Path> SECRET_FILE =
      new Setting<>(
          "secret-file",
          null,
          FILE,
          "Holds what brokers log in to each other with. A secured broker needs it, or the variable `GYRE_SECRET`.");
  private static final Setting<Path> ADMIN_PASSWORD_FILE =
      new Setting<>(
          "admin-password-file",
          null,
          FILE,
          "Holds the password of the built-in user `admin`. The variable `GYRE_ADMIN_PASSWORD` does too.");
  static final Setting<Boolean> INSECURE =
      new Setting<>(
          "insecure",
          "false",
          Kind.flag(),
          "Whether to listen beyond loopback without TLS and login.");

  private static final Setting<Duration> LOGIN_TIMEOUT =
      new Setting<>(
          "login-timeout",
          "10s",
          Kind.duration("100ms", "10m"),
          "How long a connection may take to set up TLS, and again to log in.");

  static final List<Setting<?>> ALL =
      List.of(TLS_CERT, TLS_KEY, TLS_CA, SECRET_FILE, ADMIN_PASSWORD_FILE, INSECURE, LOGIN_TIMEOUT);

  /** Reads the secrets too. */
  static SecuritySettings of(Map<String, String> given, Map<String, String> environment) {
    var files =
        new TlsFiles(
            TLS_CERT.find(given).orElse(null),
            TLS_KEY.find(given).orElse(null),
            TLS_CA.find(given).orElse(null));
    boolean insecure = INSECURE.get(given);
    if (files.certificate() == null) {
      // Whoever sets these believes that the broker is secured.
      for (Setting<?> idle : List.of(SECRET_FILE, ADMIN_PASSWORD_FILE)) {
        if (given.containsKey(idle.name())) {
          throw refuse(
              idle.name()
                  + " has no effect without TLS, since nobody logs in. Give tls-cert and tls-key too.");
        }
      }
      return new SecuritySettings(
          Optional.empty(), Optional.empty(), Optional.empty(), LOGIN_TIMEOUT.get(given), insecure);
    }
    Optional<Secret> secret =
        Secret.find(SECRET_FILE.find(given).orElse(null), SECRET_VARIABLE, environment);
    if (secret.isEmpty() || secret.get().reveal().length() < MIN_SECRET_CHARS) {
      throw refuse(
          "A secured broker needs the cluster's secret, of %d characters or more, in secret-file or %s. `openssl rand -hex 32` makes one. Give all brokers the same."
              .formatted(MIN_SECRET_CHARS, SECRET_VARIABLE));
    }
    return new SecuritySettings(
        Optional.of(files),
        secret,
        Secret.find(
            ADMIN_PASSWORD_FILE.find(given).orElse(null), ADMIN_PASSWORD_VARIABLE, environment),
        LOGIN_TIMEOUT.get(given),
        insecure);
  }

  public boolean isSecured() {
    return tls.isPresent();
  }

  /** How a broker logs in to the others. */
  public Credentials peerCredentials() {
    return credentialsFor("");
  }

  /** How it logs in to act for a user. That takes the cluster's secret, and not the user's. */
  public Credentials credentialsFor(String user) {
    if (!isSecured()) {
      return Credentials.none();
    }
    Credentials login = Credentials.password(BROKER_USER + user, secret.orElseThrow().reveal());
    return tls.map(TlsFiles::authorities).map(login::trusting).orElse(login);
  }

  /**
   * Checks that listening on the host lets no other machine in without a login.
   *
   * @throws GyreException with {@code INVALID_SETTING} otherwise
   */
  public void checkExposure(String host) {
    // A name that does not resolve fails at the bind, with a message of its own.
    InetAddress address = new InetSocketAddress(host, 0).getAddress();
    if (!isSecured() && !insecure && address != null && !address.isLoopbackAddress()) {
      throw refuse(
          "Will not listen on %s without TLS and login: anyone who reaches it could read and delete everything. Secure it with tls-cert, tls-key and secret-file, as docs/security.md shows, or give --insecure on a network that you trust."
              .formatted(host));
    }
  }

  static GyreException refuse(String problem) {
    return new GyreException(ErrorCode.INVALID_SETTING, problem);
  }
}
