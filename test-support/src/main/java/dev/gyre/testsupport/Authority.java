package dev.gyre.testsupport;

import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Callable;

/** A certificate authority that writes PEM files into a directory. */
public final class Authority {
  /** A certificate's file, and its key's. */
  public record Pair(Path certificate, Path key) {}

  private final Path directory;
  private final X509Bundle own;

  /** It creates the directory, and is named after it. */
  public Authority(Path directory) {
    this.directory = directory;
    own =
        unchecked(
            () ->
                named("Authority " + directory.getFileName())
                    .setIsCertificateAuthority(true)
                    .buildSelfSigned());
    write("ca.pem", own.getCertificatePEM());
  }

  /** Its own certificate, for those who are to trust it. */
  public Path certificate() {
    return directory.resolve("ca.pem");
  }

  /** Writes NAME.pem and NAME.key, for a server on these hosts or, with none, for a user. */
  public Pair issue(String name, String... hosts) {
    return issue(name, named(name), hosts);
  }

  /** As {@link #issue}, for a certificate that ends at the given time. */
  public Pair issueUntil(Instant expiry, String name, String... hosts) {
    return issue(
        name, named(name).notBefore(expiry.minus(Duration.ofDays(30))).notAfter(expiry), hosts);
  }

  /** Writes any other file into its directory. */
  public Path write(String name, String text) {
    return unchecked(
        () -> Files.writeString(Files.createDirectories(directory).resolve(name), text));
  }

  private Pair issue(String name, CertificateBuilder builder, String... hosts) {
    for (String host : hosts) {
      if (host.matches("[\\d.]+|.*:.*")) {
        builder.addSanIpAddress(host);
      } else {
        builder.addSanDnsName(host);
      }
    }
    X509Bundle issued = unchecked(() -> builder.buildIssuedBy(own));
    return new Pair(
        write(name + ".pem", issued.getCertificatePEM()),
        write(name + ".key", issued.getPrivateKeyPEM()));
  }

  private static CertificateBuilder named(String name) {
    return new CertificateBuilder()
        .subject("CN=" + name)
        .notAfter(Instant.now().plus(Duration.ofDays(365)));
  }

  private static <T> T unchecked(Callable<T> step) {
    try {
      return step.call();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
