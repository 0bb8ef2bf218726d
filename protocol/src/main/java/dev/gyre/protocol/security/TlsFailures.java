package dev.gyre.protocol.security;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import io.netty.handler.ssl.NotSslRecordException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Says in a user's words why a client's TLS handshake failed. */
public final class TlsFailures {
  private static final int MAX_CAUSES = 16;

  private TlsFailures() {}

  /** Empty for a failure that may pass, such as a lost connection. */
  public static Optional<GyreException> explain(Throwable failure, Address server, TlsFiles files) {
    List<Throwable> causes =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES).toList();
    return Optional.ofNullable(reason(causes, server, files))
        .map(reason -> new GyreException(ErrorCode.TLS_FAILED, reason, failure));
  }

  private static @Nullable String reason(List<Throwable> causes, Address server, TlsFiles files) {
    String detail = String.valueOf(causes.get(causes.size() - 1).getMessage());
    if (has(causes, NotSslRecordException.class)) {
      return "It does not speak TLS. Check the port. For a cluster that is not secured, leave out --user and the --tls options, and their GYRE_ variables (Credentials, in Java).";
    }
    if (has(causes, CertificateExpiredException.class)
        || has(causes, CertificateNotYetValidException.class)) {
      return "Its certificate is not valid now (%s). Renew it, or check this machine's clock."
          .formatted(detail);
    }
    // The JDK has no types for a wrong name or for an alert.
    if (has(causes, CertificateException.class)
        && detail.matches("No (subject alternative|name matching).*")) {
      return "Its certificate is not for %1$s. Use a name that is in the certificate, or issue one with %1$s in its subjectAltName."
          .formatted(server.host());
    }
    if (has(causes, CertificateException.class)) {
      return "Its certificate is not trusted by %s (%s). Give the certificate of the authority that signed it as --tls-ca (Credentials.trusting, in Java)."
          .formatted(files.authorities() == null ? "this JVM" : files.authorities(), detail);
    }
    if (!has(causes, SSLHandshakeException.class)) {
      return null;
    }
    if (detail.matches(".*Received fatal alert: .*(certificate|unknown_ca).*")) {
      return "It does not accept the certificate in %s (%s). That must be unexpired, good for client authentication, and signed by an authority in the broker's tls-ca."
          .formatted(files.certificate(), detail);
    }
    return detail.matches(".*Received fatal alert: (handshake_failure|protocol_version).*")
        ? "It has no TLS version or cipher in common with this JVM (%s). Check the port."
            .formatted(detail)
        : null;
  }

  private static boolean has(List<Throwable> causes, Class<?> type) {
    return causes.stream().anyMatch(type::isInstance);
  }
}
