package dev.gyre.zookeeper;

import io.netty.util.NetUtil;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSocket;
import org.apache.zookeeper.common.QuorumX509Util;

/**
 * The sockets between the servers of an ensemble. One that calls must show a server's certificate
 * for one of the peers' hosts. ZooKeeper's own check goes by the caller's address and reverse DNS,
 * which admits any host that has a certificate from the same authority.
 */
final class QuorumTls extends QuorumX509Util {
  private static final String SERVER_USE = "1.3.6.1.5.5.7.3.1";
  private static final int DNS_NAME = 2;
  private static final int IP_ADDRESS = 7;

  private final Supplier<SSLContext> tls;
  private final List<String> hosts;

  QuorumTls(Supplier<SSLContext> tls, List<String> hosts) {
    this.tls = tls;
    this.hosts = hosts;
  }

  @Override
  public SSLSocket createSSLSocket() throws IOException {
    var socket = (SSLSocket) tls.get().getSocketFactory().createSocket();
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    return socket;
  }

  @Override
  public SSLSocket createSSLSocket(Socket accepted, byte[] alreadyRead) throws IOException {
    var socket =
        (SSLSocket)
            tls.get()
                .getSocketFactory()
                .createSocket(accepted, new ByteArrayInputStream(alreadyRead), true);
    try {
      socket.setNeedClientAuth(true);
      socket.startHandshake();
      var certificate = (X509Certificate) socket.getSession().getPeerCertificates()[0];
      if (!isOfPeer(certificate)) {
        throw new SSLPeerUnverifiedException(
            "%s has no server's certificate with one of %s as a subject alternative name"
                .formatted(certificate.getSubjectX500Principal(), hosts));
      }
      return socket;
    } catch (IOException | CertificateParsingException e) {
      accepted.close();
      throw new IOException("Refused " + accepted.getInetAddress() + " as a peer: " + e, e);
    }
  }

  @Override
  public int getSslHandshakeTimeoutMillis() {
    return DEFAULT_HANDSHAKE_DETECTION_TIMEOUT_MILLIS;
  }

  /** The common name does not count, since it names a user. */
  private boolean isOfPeer(X509Certificate certificate) throws CertificateParsingException {
    List<String> uses = certificate.getExtendedKeyUsage();
    Collection<List<?>> names = certificate.getSubjectAlternativeNames();
    return (uses == null || uses.contains(SERVER_USE))
        && names != null
        && names.stream().anyMatch(name -> hosts.stream().anyMatch(host -> covers(name, host)));
  }

  static boolean covers(List<?> alternative, String host) {
    Object kind = alternative.get(0);
    String name = alternative.get(1).toString();
    byte[] address = NetUtil.createByteArrayFromIpAddressString(host);
    if (address != null) {
      return kind.equals(IP_ADDRESS)
          && Arrays.equals(address, NetUtil.createByteArrayFromIpAddressString(name));
    }
    return kind.equals(DNS_NAME)
        && (name.equalsIgnoreCase(host)
            || name.equalsIgnoreCase(host.replaceFirst("^[^.]+\\.", "*.")));
  }
}
