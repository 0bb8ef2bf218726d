package dev.gyre.cli.server;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The mixin that secures brokers. Each flag is the setting of its name. */
final class SecurityFlags {
  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description =
          "The broker's certificate. With it every port speaks TLS only, and demands a login.")
  @Nullable String certificate;

  @Option(names = "--tls-key", paramLabel = "FILE", description = "The certificate's key.")
  @Nullable String key;

  @Option(
      names = "--tls-ca",
      paramLabel = "FILE",
      description = "The authority that signs brokers' and users' certificates.")
  @Nullable String authorities;

  @Option(
      names = "--secret-file",
      paramLabel = "FILE",
      description =
          "Holds what brokers log in to each other with. Default: the secret in GYRE_SECRET.")
  @Nullable String secretFile;

  @Option(
      names = "--admin-password-file",
      paramLabel = "FILE",
      description =
          "Holds the password of the user admin. Default: the password in GYRE_ADMIN_PASSWORD.")
  @Nullable String adminPasswordFile;

  @Option(
      names = "--insecure",
      description = "Allow listening beyond loopback without TLS and login.")
  boolean insecure;

  void addTo(Map<String, String> settings) {
    ServerCommand.add(settings, "tls-cert", certificate);
    ServerCommand.add(settings, "tls-key", key);
    ServerCommand.add(settings, "tls-ca", authorities);
    ServerCommand.add(settings, "secret-file", secretFile);
    ServerCommand.add(settings, "admin-password-file", adminPasswordFile);
    ServerCommand.add(settings, "insecure", insecure ? "true" : null);
  }
}
