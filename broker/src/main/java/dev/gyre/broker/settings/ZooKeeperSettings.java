package dev.gyre.broker.settings;

import static dev.gyre.broker.settings.SecuritySettings.FILE;
import static dev.gyre.broker.settings.SecuritySettings.refuse;

import dev.gyre.protocol.security.Secret;
import dev.gyre.zookeeper.Credentials;
import dev.gyre.zookeeper.Passwords;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** How a broker logs in to ZooKeeper. */
public final class ZooKeeperSettings {
  private static final Setting<Path> PASSWORD_FILE =
      new Setting<>(
          "zookeeper-password-file",
          null,
          FILE,
          "Holds the password for ZooKeeper, to which the cluster's nodes are then restricted. The variable `GYRE_ZOOKEEPER_PASSWORD` does too.");
  private static final Setting<Path> TLS_CA =
      new Setting<>(
          "zookeeper-tls-ca",
          null,
          FILE,
          "The authorities that sign ZooKeeper's certificates. With it the broker speaks TLS to ZooKeeper.");
  private static final Setting<Path> TLS_IDENTITY =
      new Setting<>(
          "zookeeper-tls-identity",
          null,
          FILE,
          "A PKCS #8 key and its certificates in one PEM file, for an external ZooKeeper that demands a client certificate.");

  static final List<Setting<?>> ALL = List.of(PASSWORD_FILE, TLS_CA, TLS_IDENTITY);

  private ZooKeeperSettings() {}

  /** Reads the password too. A mistake is {@code INVALID_SETTING}. */
  public static Credentials credentials(
      Map<String, String> given, Map<String, String> environment) {
    Path authorities = TLS_CA.find(given).orElse(null);
    Path identity = TLS_IDENTITY.find(given).orElse(null);
    if (identity != null && authorities == null) {
      throw refuse("zookeeper-tls-identity has no effect without TLS. Give zookeeper-tls-ca too.");
    }
    try {
      return new Credentials(
          Secret.find(PASSWORD_FILE.find(given).orElse(null), Passwords.VARIABLE, environment)
              .map(secret -> Passwords.parse(secret.reveal()))
              .orElse(Passwords.NONE),
          authorities,
          identity,
          SecuritySettings.INSECURE.get(given));
    } catch (IllegalArgumentException e) {
      throw refuse(String.valueOf(e.getMessage()));
    }
  }
}
