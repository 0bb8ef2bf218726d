package dev.gyre.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gyre.protocol.security.Tls;
import dev.gyre.protocol.security.TlsFiles;
import dev.gyre.testsupport.Authority;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuorumTlsTest {
  private static final String HOST = "127.0.0.1";
  private static final List<String> PEERS = List.of("zk1", "zk2.gyre.example", "10.0.0.3", "::1");

  @TempDir Path root;
  private Authority authority;

  @BeforeEach
  void makeAuthority() {
    authority = new Authority(root.resolve("ca"));
  }

  @ParameterizedTest
  @CsvSource({"ZK1", "10.0.0.3", "0:0:0:0:0:0:0:1"})
  void admitsACertificateForAPeersHost(String host) throws Exception {
    assertThat(call(authority.issue("caller", host), HOST)).isEqualTo("both agree");
  }

  @ParameterizedTest
  @CsvSource({"zk3", "10.0.0.4", HOST})
  void refusesACertificateForAnotherHost(String host) {
    assertThatThrownBy(() -> call(authority.issue("caller", host), HOST))
        .hasMessageContaining("CN=caller has no server's certificate");
  }

  @Test
  void aWildcardStandsForOneLabel() {
    assertThat(QuorumTls.covers(List.of(2, "*.gyre.example"), "zk2.gyre.example")).isTrue();
    assertThat(QuorumTls.covers(List.of(2, "*.example"), "zk2.gyre.example")).isFalse();
    assertThat(QuorumTls.covers(List.of(2, "*.0.0.3"), "10.0.0.3")).isFalse();
  }

  @Test
  void refusesAUserWhoIsNamedLikeAPeerAndAPeerOfAnotherAuthority() {
    assertThatThrownBy(() -> call(authority.issue("zk1"), HOST))
        .hasMessageContaining("CN=zk1 has no server's certificate");
    assertThatThrownBy(() -> call(new Authority(root.resolve("other")).issue("zk1", "zk1"), HOST))
        .hasMessageContaining("Refused");
  }

  @Test
  void aCallerChecksTheHostThatItCalls() {
    assertThatThrownBy(() -> call(authority.issue("caller", "zk1"), "zk2.gyre.example"))
        .hasMessageContaining("Refused");
  }

  @Test
  @Tag("long")
  void aSecuredEnsembleElectsALeaderAndSpeaksTlsOnItsOwnPorts() throws IOException {
    List<EnsemblePeer> peers = EmbeddedZooKeeperTest.peers(2);
    SSLContext context = contextOf(authority.issue("zookeeper", HOST));
    var passwords = Passwords.parse("the-password-of-zookeeper");
    var security = new ServerSecurity(() -> context, passwords);
    var credentials = new Credentials(passwords, authority.certificate(), null, false);
    try (var one =
            EmbeddedZooKeeper.start(root.resolve("1"), HOST, 0, new Ensemble(1, peers), security);
        var two =
            EmbeddedZooKeeper.start(root.resolve("2"), HOST, 0, new Ensemble(2, peers), security)) {
      String address = one.connectString() + "," + two.connectString();
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreException(StoreException.class)
          .untilAsserted(
              () -> {
                try (var session = Session.open(address, Duration.ofSeconds(30), credentials)) {
                  assertThat(StateMirror.open(session, null).refresh()).isNotNull();
                }
              });

      try (var peer =
          (SSLSocket) context.getSocketFactory().createSocket(HOST, peers.get(0).electionPort())) {
        assertThat(peer.getSession().getPeerPrincipal().getName()).isEqualTo("CN=zookeeper");
      }
    }
  }

  /** One peer calls another on loopback, whose certificate is for the given host. */
  private String call(Authority.Pair caller, String calledHost) throws Exception {
    SSLContext calling = contextOf(caller);
    SSLContext called = contextOf(authority.issue("called", calledHost));
    try (var port = new ServerSocket(0, 1, InetAddress.getByName(HOST));
        var callers = new QuorumTls(() -> calling, PEERS);
        var acceptors = new QuorumTls(() -> called, PEERS);
        SSLSocket outgoing = callers.createSSLSocket()) {
      outgoing.connect(port.getLocalSocketAddress());
      var session =
          CompletableFuture.supplyAsync(outgoing::getSession, run -> new Thread(run).start());
      try (Socket accepted = port.accept();
          SSLSocket incoming = acceptors.createSSLSocket(accepted, new byte[0])) {
        return session.get().getCipherSuite().equals(incoming.getSession().getCipherSuite())
            ? "both agree"
            : "the caller has hung up";
      }
    }
  }

  private SSLContext contextOf(Authority.Pair own) {
    try (Tls tls =
        Tls.forServer(new TlsFiles(own.certificate(), own.key(), authority.certificate()))) {
      return tls.context();
    }
  }
}
