package dev.gyre.protocol.security;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The PEM files of one end of a connection.
 *
 * @param certificate its own, followed by any intermediates; given together with {@code key}
 * @param authorities those whom it trusts to sign the other end's certificate. Without them a
 *     client trusts whom the JVM does, and a server asks for no certificate.
 */
public record TlsFiles(@Nullable Path certificate, @Nullable Path key, @Nullable Path authorities) {
  public TlsFiles {
    if ((certificate == null) != (key == null)) {
      throw new GyreException(
          ErrorCode.INVALID_SETTING, "tls-cert and tls-key go together. Give both, or neither.");
    }
  }

  /** The same trust, for a client that shows no certificate. */
  public TlsFiles withoutCertificate() {
    return new TlsFiles(null, null, authorities);
  }
}
