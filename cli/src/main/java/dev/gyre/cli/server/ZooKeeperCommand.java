package dev.gyre.cli.server;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.Shell;
import dev.gyre.protocol.security.Tls;
import dev.gyre.zookeeper.EmbeddedZooKeeper;
import dev.gyre.zookeeper.Ensemble;
import dev.gyre.zookeeper.EnsemblePeer;
import dev.gyre.zookeeper.Passwords;
import dev.gyre.zookeeper.ServerSecurity;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code gyre zookeeper}. */
@Command(
    name = "zookeeper",
    description = "Run a ZooKeeper server, alone or in an ensemble.",
    sortOptions = false)
public final class ZooKeeperCommand extends ServerCommand {
  @Option(
      names = "--data",
      paramLabel = "DIR",
      required = true,
      description = "Where it keeps its data.")
  Path data;

  @Option(
      names = "--host",
      paramLabel = "H",
      description = "The interface to listen on. Default: 127.0.0.1.")
  String host = "127.0.0.1";

  @Option(
      names = "--port",
      paramLabel = "P",
      description = "The port for brokers; 0 for any free one. Default: 2181.")
  int port = 2181;

  @Option(names = "--id", paramLabel = "N", description = "Which of the peers this server is.")
  @Nullable Integer id;

  @Option(
      names = "--peers",
      paramLabel = "PEER",
      split = ",",
      description = "Every server of the ensemble, as ID=HOST:QUORUM_PORT:ELECTION_PORT.")
  @Nullable List<String> peers;

  @Mixin ZooKeeperSecurityOptions security = new ZooKeeperSecurityOptions();

  public ZooKeeperCommand(Shell shell) {
    super(shell);
  }

  @Override
  void run() throws IOException {
    Ensemble ensemble;
    Passwords passwords;
    try {
      ensemble = ensemble();
      passwords = security.passwords(shell.environment());
    } catch (IllegalArgumentException e) {
      throw CommandException.wrongCall(String.valueOf(e.getMessage()));
    }
    try (Tls tls = security.openTls(host, ensemble);
        EmbeddedZooKeeper server =
            EmbeddedZooKeeper.start(
                data,
                host,
                port,
                ensemble,
                tls == null ? null : new ServerSecurity(tls::context, passwords))) {
      watch(server.stopped());
      serve("ZooKeeper on " + server.connectString());
    }
  }

  private @Nullable Ensemble ensemble() {
    if ((id == null) != (peers == null)) {
      throw CommandException.wrongCall("Give both --id and --peers for an ensemble, or neither.");
    }
    return id == null || peers == null
        ? null
        : new Ensemble(id, peers.stream().map(EnsemblePeer::parse).toList());
  }
}
