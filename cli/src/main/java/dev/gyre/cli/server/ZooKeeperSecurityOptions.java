package dev.gyre.cli.server;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.protocol.security.Secret;
import dev.gyre.protocol.security.Tls;
import dev.gyre.protocol.security.TlsFiles;
import dev.gyre.zookeeper.Ensemble;
import dev.gyre.zookeeper.Passwords;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that secure {@code gyre zookeeper}. */
final class ZooKeeperSecurityOptions {
  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "Its certificate, in PEM form. With it, it speaks TLS only.")
  @Nullable Path certificate;

  @Option(names = "--tls-key", paramLabel = "FILE", description = "The certificate's key.")
  @Nullable Path key;

  @Option(
      names = "--tls-ca",
      paramLabel = "FILE",
      description = "The authorities that sign the peers' certificates.")
  @Nullable Path authorities;

  @Option(
      names = "--password-file",
      paramLabel = "FILE",
      description = "Holds the password that brokers give. Default: $" + Passwords.VARIABLE + ".")
  @Nullable Path passwordFile;

  @Option(names = "--insecure", description = "Listen beyond loopback without TLS and a password.")
  boolean insecure;

  /** Null for a server that may run without. */
  @Nullable Tls openTls(String host, @Nullable Ensemble ensemble) {
    var files = new TlsFiles(certificate, key, authorities);
    if (certificate != null) {
      if (ensemble != null && authorities == null) {
        throw CommandException.wrongCall("An ensemble needs --tls-ca, to know its peers by.");
      }
      return Tls.forServer(files);
    }
    if (authorities != null) {
      throw CommandException.wrongCall("--tls-ca has no effect without --tls-cert and --tls-key.");
    }
    requireLoopback(host);
    if (ensemble != null) {
      requireLoopback(ensemble.own().host());
    }
    return null;
  }

  /** There are some exactly if there is a certificate. */
  Passwords passwords(Map<String, String> environment) {
    Passwords passwords =
        Secret.find(passwordFile, Passwords.VARIABLE, environment)
            .map(secret -> Passwords.parse(secret.reveal()))
            .orElse(Passwords.NONE);
    if (passwords.isEmpty() != (certificate == null)) {
      throw CommandException.wrongCall(
          "TLS and a password go together. Give --tls-cert, --tls-key and --password-file (or %s), or none of them."
              .formatted(Passwords.VARIABLE));
    }
    return passwords;
  }

  private void requireLoopback(String host) {
    // One that does not resolve fails when it is bound.
    InetAddress address = new InetSocketAddress(host, 0).getAddress();
    if (!insecure && address != null && !address.isLoopbackAddress()) {
      throw CommandException.wrongCall(
          "Anyone who reaches ZooKeeper on %s could take the cluster over. Give --tls-cert, --tls-key and --password-file, or --insecure on a network that you trust."
              .formatted(host));
    }
  }
}
