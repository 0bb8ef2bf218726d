package dev.gyre.protocol.security;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** What {@link TlsFiles} held at one moment. Two are equal if the texts are. */
record TlsMaterial(@Nullable Pem certificate, @Nullable Pem key, @Nullable Pem authorities) {
  static TlsMaterial read(TlsFiles files) {
    return new TlsMaterial(read(files.certificate()), read(files.key()), read(files.authorities()));
  }

  private static @Nullable Pem read(@Nullable Path file) {
    return file == null ? null : Pem.read(file);
  }

  /** When its own certificate expires. */
  Optional<Instant> expiry() {
    return Optional.ofNullable(certificate)
        .map(own -> own.certificates().get(0).getNotAfter().toInstant());
  }

  SslContext toContext(boolean server) {
    SslContextBuilder builder = SslContextBuilder.forClient();
    if (certificate != null && key != null) {
      Instant expiry = expiry().orElseThrow();
      if (expiry.isBefore(Instant.now())) {
        throw certificate.unusable("the certificate expired at " + expiry + ". Renew it");
      }
      List<X509Certificate> chain = certificate.certificates();
      PrivateKey own = key.keyOf(chain.get(0));
      builder = server ? SslContextBuilder.forServer(own, chain) : builder.keyManager(own, chain);
    }
    if (authorities != null) {
      // Only then: with the JVM's authorities, anyone could buy a certificate that logs in.
      builder.trustManager(authorities.certificates()).clientAuth(ClientAuth.OPTIONAL);
    }
    try {
      // Another provider on the application's class path would fail in other words.
      return builder.sslProvider(SslProvider.JDK).protocols("TLSv1.3", "TLSv1.2").build();
    } catch (SSLException e) {
      String reason = String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage());
      throw certificate == null
          ? new GyreException(ErrorCode.INVALID_SETTING, "Cannot set up TLS: " + reason + ".", e)
          : certificate.unusable(
              reason + ". Each certificate must be followed by the one that signed it");
    }
  }
}
