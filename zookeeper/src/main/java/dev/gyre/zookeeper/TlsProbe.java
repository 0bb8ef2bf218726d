package dev.gyre.zookeeper;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.zookeeper.common.ClientX509Util;
import org.apache.zookeeper.common.X509Exception;

/**
 * Finds out whether TLS is why no server can be reached. ZooKeeper's client only logs a failed
 * handshake, and tries again for ever.
 */
final class TlsProbe {
  private static final int TIMEOUT_MILLIS = 1000;

  private final Credentials credentials;
  private final SSLContext context;

  TlsProbe(Credentials credentials) {
    this.credentials = credentials;
    this.context = contextOf(credentials);
  }

  /** Fails if the credentials' files cannot be used. */
  static SSLContext contextOf(Credentials credentials) {
    try (var tls = new ClientX509Util()) {
      return tls.createSSLContext(credentials.clientConfig());
    } catch (X509Exception e) {
      throw StoreException.unusable(
          ("Cannot use zookeeper-tls-ca or zookeeper-tls-identity: %s. Both are PEM files, and the"
                  + " second holds an unencrypted PKCS#8 key and its certificates.")
              .formatted(rootOf(e).getMessage()),
          e);
    }
  }

  /** What is wrong, if some server shows a mistake and none shakes hands as it should. */
  Optional<String> mistake(List<InetSocketAddress> servers) {
    Optional<String> mistake = Optional.empty();
    for (InetSocketAddress server : servers) {
      String name = "ZooKeeper at " + server.getHostString() + ":" + server.getPort();
      String distrust = null;
      try {
        shakeHands(server);
      } catch (IOException e) {
        if (!(e.getCause() instanceof CertificateException)) {
          continue;
        }
        distrust = rootOf(e).getMessage();
      }
      if (credentials.authorities() == null) {
        return Optional.of(
            name
                + " speaks TLS. Set zookeeper-tls-ca to the authority that signed its certificate.");
      }
      if (distrust == null) {
        return Optional.empty();
      }
      mistake =
          Optional.of(
              "%s has a certificate that is refused: %s. It must name that host, and be signed by %s."
                  .formatted(name, distrust, credentials.authorities()));
    }
    return mistake;
  }

  private void shakeHands(InetSocketAddress server) throws IOException {
    String host = server.getHostString();
    try (Socket plain = new Socket()) {
      plain.connect(new InetSocketAddress(host, server.getPort()), TIMEOUT_MILLIS);
      plain.setSoTimeout(TIMEOUT_MILLIS);
      try (var socket =
          (SSLSocket)
              context.getSocketFactory().createSocket(plain, host, server.getPort(), true)) {
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        socket.startHandshake();
      }
    }
  }

  private static Throwable rootOf(Throwable failure) {
    return failure.getCause() == null ? failure : rootOf(failure.getCause());
  }
}
