package dev.gyre.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gyre.protocol.security.Tls;
import dev.gyre.protocol.security.TlsFiles;
import dev.gyre.testsupport.Authority;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecuredServerTest {
  private static final String HOST = "127.0.0.1";
  private static final String PASSWORD = "the-password-of-zookeeper";
  private static final String OTHER = "another-password-altogether";
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  @TempDir Path root;
  private Authority authority;
  private Tls tls;
  private EmbeddedZooKeeper server;

  @BeforeEach
  void start() throws IOException {
    authority = new Authority(root.resolve("ca"));
    Authority.Pair own = authority.issue("zookeeper", HOST);
    tls = Tls.forServer(new TlsFiles(own.certificate(), own.key(), authority.certificate()));
    server = serve(0, PASSWORD);
  }

  @AfterEach
  void stop() {
    server.close();
    tls.close();
  }

  @Test
  void servesWhoHasThePasswordAndTellsOthersWhatIsWrong() throws IOException {
    try (Session session = open(with(PASSWORD))) {
      assertThat(StateMirror.open(session, null).refresh().clusterId()).isNotNull();
    }
    assertThatThrownBy(() -> open(with(OTHER)))
        .hasMessageContaining("refuses access to /gyre with this password")
        .hasMessageNotContaining(OTHER);

    Authority.Pair user = authority.issue("alice");
    Path identity =
        authority.write(
            "both.pem", Files.readString(user.key()) + Files.readString(user.certificate()));
    assertThatThrownBy(
            () -> open(new Credentials(Passwords.NONE, authority.certificate(), identity, false)))
        .hasMessageContaining("without a password");
  }

  @Test
  @Tag("long")
  void aSessionCannotBeTakenOverWithoutThePassword() throws Exception {
    try (Session session = open(with(PASSWORD))) {
      ZooKeeper owner = NodeReader.on(session).handle();
      var states = new CompletableFuture<KeeperState>();
      try (var other =
          new ZooKeeper(
              server.connectString(),
              30_000,
              event -> states.complete(event.getState()),
              owner.getSessionId(),
              owner.getSessionPasswd(),
              false,
              ConnectString.parse(server.connectString()).hosts(),
              with(PASSWORD).clientConfig())) {
        other.addAuthInfo("digest", ("gyre:" + OTHER).getBytes(UTF_8));
        assertThatThrownBy(() -> other.exists("/", false))
            .isInstanceOf(KeeperException.ConnectionLossException.class);
      }
      assertThat(states.getNow(null)).isNotEqualTo(KeeperState.SyncConnected);
      assertThat(owner.exists("/", false)).isNotNull();
    }
  }

  @Test
  @Tag("long")
  void aSessionOutlivesARestartOfTheServer() throws IOException {
    try (Session session = open(with(PASSWORD))) {
      StateMirror mirror = StateMirror.open(session, null);
      long id = mirror.refresh().session();
      restart(PASSWORD);
      assertThat(eventually(mirror).session()).isEqualTo(id);
    }
  }

  @Test
  @Tag("long")
  void aClientThatWasRefusedReturnsOnceTheServerIsPutRight() throws Exception {
    try (Session session =
        Session.open(server.connectString(), Duration.ofSeconds(4), with(PASSWORD))) {
      StateMirror mirror = StateMirror.open(session, null);
      restart(OTHER);
      await()
          .atMost(Duration.ofMinutes(1))
          .pollInterval(Duration.ofMillis(20))
          .ignoreExceptions()
          .until(
              () ->
                  session.curator().getZookeeperClient().getZooKeeper().getState()
                      == ZooKeeper.States.AUTH_FAILED);
      restart(PASSWORD);
      assertThat(eventually(mirror)).isNotNull();
    }
  }

  @Test
  void saysWhatIsWrongWithTls() {
    List<InetSocketAddress> byAddress = ConnectString.parse(server.connectString()).servers();
    List<InetSocketAddress> byName = ConnectString.parse("localhost:" + server.port()).servers();
    Path stranger = new Authority(root.resolve("stranger")).certificate();

    assertThat(new TlsProbe(with(PASSWORD)).mistake(byAddress)).isEmpty();
    assertMistake(Credentials.NONE, byAddress, "speaks TLS. Set zookeeper-tls-ca");
    assertMistake(with(PASSWORD), byName, "No name matching localhost");
    assertMistake(
        new Credentials(Passwords.NONE, stranger, null, false), byAddress, "signed by " + stranger);
    assertThatThrownBy(() -> open(new Credentials(Passwords.NONE, root.resolve("no"), null, false)))
        .hasMessageContaining("Cannot use zookeeper-tls-ca");
  }

  @Test
  @Tag("long")
  void aClientRefusesAnotherHostsCertificateUntilTheServerIsGivenTheRightOne() {
    String byName = "localhost:" + server.port();
    assertThatThrownBy(() -> Session.open(byName, TIMEOUT, with(PASSWORD)))
        .isInstanceOf(StoreException.class);

    authority.issue("zookeeper", "localhost");
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreException(StoreException.class)
        .untilAsserted(() -> Session.open(byName, TIMEOUT, with(PASSWORD)).close());
  }

  @Test
  void aPasswordDoesNotLeaveTheMachineInTheClear() {
    var plain = new Credentials(Passwords.parse(PASSWORD), null, null, false);
    assertThatThrownBy(() -> Clients.create(ConnectString.parse("192.0.2.1:2181"), TIMEOUT, plain))
        .hasMessageContaining("in the clear");
    assertThat(plain.toString()).doesNotContain(PASSWORD);
  }

  /** A probe gives up after a second, which a busy machine can take. */
  private static void assertMistake(
      Credentials credentials, List<InetSocketAddress> servers, String expected) {
    var probe = new TlsProbe(credentials);
    String found =
        await()
            .atMost(Duration.ofMinutes(1))
            .pollDelay(Duration.ZERO)
            .until(() -> probe.mistake(servers).orElse(""), text -> !text.isEmpty());
    assertThat(found).contains(expected);
  }

  private static ClusterState eventually(StateMirror mirror) {
    return await()
        .atMost(Duration.ofMinutes(1))
        .ignoreException(StoreException.class)
        .until(mirror::refresh, state -> true);
  }

  private void restart(String password) throws IOException {
    server.close();
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreException(BindException.class)
        .untilAsserted(() -> server = serve(server.port(), password));
  }

  private EmbeddedZooKeeper serve(int port, String password) throws IOException {
    var security = new ServerSecurity(tls::context, Passwords.parse(password));
    return EmbeddedZooKeeper.start(root.resolve("data"), HOST, port, null, security);
  }

  private Credentials with(String password) {
    return new Credentials(Passwords.parse(password), authority.certificate(), null, false);
  }

  private Session open(Credentials credentials) {
    return Session.open(server.connectString(), TIMEOUT, credentials);
  }
}
