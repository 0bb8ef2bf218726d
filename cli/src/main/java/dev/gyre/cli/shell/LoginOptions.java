package dev.gyre.cli.shell;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.Credentials;
import dev.gyre.protocol.security.Secret;
import dev.gyre.protocol.security.TlsFiles;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The mixin that says who calls. No flag takes a secret, since others can list processes. */
final class LoginOptions {
  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "Log in as this user, over TLS. Default: GYRE_USER.")
  @Nullable String user;

  @Option(
      names = "--password-file",
      paramLabel = "FILE",
      description =
          "Holds the user's password. Default: GYRE_PASSWORD_FILE, or else the password in GYRE_PASSWORD.")
  @Nullable Path passwordFile;

  @Option(
      names = "--tls",
      description = "Never connect without TLS. A login implies it. Default: GYRE_TLS.")
  boolean tls;

  @Option(
      names = "--tls-ca",
      paramLabel = "FILE",
      description =
          "The authority that signed the brokers' certificates. Default: GYRE_TLS_CA, or else the JVM's.")
  @Nullable Path authorities;

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "Log in with this certificate. Default: GYRE_TLS_CERT.")
  @Nullable Path certificate;

  @Option(
      names = "--tls-key",
      paramLabel = "FILE",
      description = "The certificate's key. Default: GYRE_TLS_KEY.")
  @Nullable Path key;

  /**
   * A flag overrides its variable, and one kind of login by flags overrides the other by variables.
   */
  Credentials toCredentials(Map<String, String> variables) {
    Map<String, String> environment = new HashMap<>(variables);
    environment.values().removeIf(String::isEmpty);
    if (user != null || passwordFile != null) {
      environment.keySet().removeAll(Set.of("GYRE_TLS_CERT", "GYRE_TLS_KEY"));
    }
    if (certificate != null || key != null) {
      environment.keySet().removeAll(Set.of("GYRE_USER", "GYRE_PASSWORD", "GYRE_PASSWORD_FILE"));
    }
    var files =
        new TlsFiles(
            or(certificate, environment.get("GYRE_TLS_CERT")),
            or(key, environment.get("GYRE_TLS_KEY")),
            or(authorities, environment.get("GYRE_TLS_CA")));
    Credentials login = byPassword(environment);
    if (files.certificate() != null) {
      if (login != null) {
        throw CommandException.wrongCall(
            "Log in with --user (GYRE_USER) or with --tls-cert (GYRE_TLS_CERT), not both.");
      }
      login = Credentials.certificate(files.certificate(), requireNonNull(files.key()));
    }
    if (login != null) {
      return files.authorities() == null ? login : login.trusting(files.authorities());
    }
    if (tls
        || files.authorities() != null
        || !environment.getOrDefault("GYRE_TLS", "false").matches("(?i)false|no|0")) {
      throw CommandException.wrongCall(
          "A cluster with TLS demands a login. Give --user and --password-file (GYRE_USER and GYRE_PASSWORD), or --tls-cert and --tls-key.");
    }
    return Credentials.none();
  }

  private @Nullable Credentials byPassword(Map<String, String> environment) {
    String name = user != null ? user : environment.get("GYRE_USER");
    if (name == null) {
      if (passwordFile != null) {
        throw CommandException.wrongCall("--password-file needs --user (or GYRE_USER).");
      }
      return null;
    }
    return Secret.find(
            or(passwordFile, environment.get("GYRE_PASSWORD_FILE")), "GYRE_PASSWORD", environment)
        .map(password -> Credentials.password(name, password.reveal()))
        .orElseThrow(
            () ->
                CommandException.wrongCall(
                    "The user "
                        + name
                        + " needs a password. Give --password-file, or set GYRE_PASSWORD."));
  }

  private static @Nullable Path or(@Nullable Path flag, @Nullable String variable) {
    return flag != null || variable == null ? flag : Path.of(variable);
  }
}
