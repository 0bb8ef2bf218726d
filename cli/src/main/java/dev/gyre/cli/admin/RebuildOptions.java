package dev.gyre.cli.admin;

import dev.gyre.broker.settings.ZooKeeperSettings;
import dev.gyre.zookeeper.Session;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code gyre recover} that rebuild ZooKeeper's state. */
final class RebuildOptions {
  @Option(
      names = "--zookeeper",
      required = true,
      paramLabel = "HOST:PORT[,...][/chroot]",
      description = "Rebuild the state in this ZooKeeper from every broker's directory or report.")
  String address = "";

  @Option(names = "--dry-run", description = "Show what it would store, and change nothing.")
  boolean dryRun;

  @Option(
      names = "--without",
      paramLabel = "BROKER",
      split = ",",
      description = "Go on although this broker's directory is missing.")
  Set<Integer> without = new TreeSet<>();

  @Option(
      names = "--adopt",
      paramLabel = "TOPIC",
      description = "Make a topic of records that no copy of the state accounts for.")
  Set<String> adopted = new TreeSet<>();

  @Option(
      names = "--zookeeper-password-file",
      paramLabel = "FILE",
      description = "As the broker's setting. Default: GYRE_ZOOKEEPER_PASSWORD.")
  @Nullable String passwordFile;

  @Option(
      names = "--zookeeper-tls-ca",
      paramLabel = "FILE",
      description = "As the broker's setting.")
  @Nullable String authorities;

  @Option(
      names = "--zookeeper-tls-identity",
      paramLabel = "FILE",
      description = "As the broker's setting.")
  @Nullable String identity;

  @Option(names = "--insecure", description = "Let the password leave this machine without TLS.")
  boolean insecure;

  /** The caller closes it. */
  Session connect(Map<String, String> environment) {
    var given = new HashMap<String, String>();
    given.put("zookeeper-password-file", passwordFile);
    given.put("zookeeper-tls-ca", authorities);
    given.put("zookeeper-tls-identity", identity);
    given.put("insecure", String.valueOf(insecure));
    given.values().removeIf(Objects::isNull);
    return Session.open(
        address, Duration.ofSeconds(30), ZooKeeperSettings.credentials(given, environment));
  }
}
