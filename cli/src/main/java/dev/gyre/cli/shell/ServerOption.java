package dev.gyre.cli.shell;

import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.client.RebalanceStatus;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.GyreException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The mixin that says where the cluster is, and who calls. */
public final class ServerOption {
  private static final Duration ASIDE_TIMEOUT = Duration.ofSeconds(3);

  @Option(
      names = "--server",
      paramLabel = "HOST:PORT[,...]",
      defaultValue = "${env:GYRE_SERVER:-127.0.0.1:7400}",
      description = "Any brokers of the cluster. Default: GYRE_SERVER, or else 127.0.0.1:7400.")
  String servers;

  @Mixin LoginOptions login = new LoginOptions();

  private final Map<String, String> environment;
  private @Nullable Credentials credentials;

  public ServerOption(Map<String, String> environment) {
    this.environment = environment;
  }

  /** The password's file is read once, since it may be a pipe. */
  public Credentials credentials() {
    if (credentials == null) {
      credentials = login.toCredentials(environment);
    }
    return credentials;
  }

  /** The addresses, as the clients take them. A malformed one is a wrong call. */
  public String addresses() {
    CommandException.checked(() -> Address.parseAll(servers));
    return servers;
  }

  /** Connects. The caller closes it. */
  public Admin admin() {
    return Admin.connect(addresses(), credentials());
  }

  /** The same, for calls with another timeout. */
  public Admin admin(Duration timeout) {
    return Admin.connect(addresses(), credentials(), timeout);
  }

  /** The state of moves, for a command that must also work soon while ZooKeeper is out of reach. */
  public Optional<RebalanceStatus> movesIfKnown() {
    try (Admin admin = admin(ASIDE_TIMEOUT)) {
      return Optional.of(admin.rebalanceStatus());
    } catch (GyreException unknown) {
      return Optional.empty();
    }
  }
}
