package dev.gyre.testsupport;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The files that secure a cluster on loopback. Any broker that gets the settings is secured. */
public final class SecuredFiles {
  public static final String SECRET = "the-secret-of-a-cluster-under-test";
  public static final String ADMIN_PASSWORD = "the-password-of-admin";

  private final Authority authority;
  private final Authority.Pair broker;
  private final Path secret;
  private final Path adminPassword;

  public SecuredFiles(Path directory) {
    authority = new Authority(directory);
    broker = authority.issue("broker", "localhost", "127.0.0.1");
    secret = authority.write("secret", SECRET + "\n");
    adminPassword = authority.write("admin.password", ADMIN_PASSWORD + "\n");
  }

  /** The one that brokers and clients trust. It can issue users' certificates. */
  public Authority authority() {
    return authority;
  }

  public Authority.Pair broker() {
    return broker;
  }

  public Map<String, String> brokerSettings() {
    return Map.of(
        "tls-cert", broker.certificate().toString(),
        "tls-key", broker.key().toString(),
        "tls-ca", authority.certificate().toString(),
        "secret-file", secret.toString(),
        "admin-password-file", adminPassword.toString());
  }

  /** What makes a client command log in as {@code admin}. */
  public List<String> adminFlags() {
    return List.of(
        "--tls-ca",
        authority.certificate().toString(),
        "--user",
        "admin",
        "--password-file",
        adminPassword.toString());
  }
}
