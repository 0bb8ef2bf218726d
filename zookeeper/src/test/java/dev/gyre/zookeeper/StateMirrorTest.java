package dev.gyre.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StateMirrorTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  @TempDir Path data;
  private EmbeddedZooKeeper server;
  private final List<Session> sessions = new ArrayList<>();

  @BeforeEach
  void start() throws IOException {
    server = EmbeddedZooKeeper.start(data, "127.0.0.1", 0);
  }

  @AfterEach
  void stop() {
    sessions.parallelStream().forEach(Session::close);
    server.close();
  }

  @Test
  void createsAMissingChrootAndKeepsClustersApart() throws Exception {
    UUID one = StateMirror.open(session("/a/b"), null).refresh().clusterId();
    assertThat(StateMirror.open(session("/a/b"), null).refresh().clusterId()).isEqualTo(one);
    assertThat(StateMirror.open(session(""), null).refresh().clusterId()).isNotEqualTo(one);
    assertThat(session("").curator().getData().forPath("/a/b/gyre"))
        .asString(UTF_8)
        .isEqualTo("{\"format\":1,\"cluster\":\"" + one + "\"}");
  }

  @Test
  void brokersThatStartTogetherFoundOneCluster() {
    var founders =
        Stream.generate(() -> session("/shared")).limit(4).toList().stream()
            .map(
                session ->
                    CompletableFuture.supplyAsync(() -> Founding.findOrCreate(session, null)))
            .toList();
    assertThat(founders.stream().map(CompletableFuture::join).distinct()).hasSize(1);
  }

  @Test
  void aKnownClusterRefusesAnEmptyZooKeeperAndWritesNothing() throws Exception {
    Session session = session("/chroot");
    assertThatThrownBy(() -> StateMirror.open(session, UUID.randomUUID()))
        .hasMessageContaining("holds no cluster");
    assertThat(session.curator().getChildren().forPath("/")).containsExactly("zookeeper");
  }

  @Test
  void aKnownClusterRefusesAnother() {
    UUID other = StateMirror.open(session(""), null).refresh().clusterId();
    assertThatThrownBy(() -> StateMirror.open(session(""), UUID.randomUUID()))
        .hasMessageContaining("holds cluster " + other);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"format":2,"shape":"new"} | /gyre/settings has format 2, and this Gyre reads up to 1
          {"format":1}               | /gyre/settings holds something that Gyre did not write
          [1]                        | /gyre/settings holds something that Gyre did not write
          hello                      | /gyre/settings holds something that Gyre did not write
          ''                         | /gyre/settings holds something that Gyre did not write
          """)
  void refusesANodeThatItCannotReadUntilItIsRepaired(String value, String message)
      throws Exception {
    Session session = session("");
    StateMirror mirror = StateMirror.open(session, null);
    mirror.refresh();
    session.curator().setData().forPath("/gyre/settings", value.getBytes(UTF_8));
    assertThatThrownBy(mirror::refresh).hasMessageContaining(message);
    assertThatThrownBy(mirror::refresh).hasMessageContaining(message);

    var repaired = new SettingsNode(Map.of("a", "b"));
    session.curator().setData().forPath("/gyre/settings", NodeFormat.encode(repaired));
    assertThat(mirror.refresh().settings().node()).isEqualTo(repaired);
  }

  @Test
  void aRefreshSeesWhatAnotherSessionHasJustCommitted() {
    Session writer = session("");
    StateMirror mirror = StateMirror.open(session(""), null);
    for (int i = 0; i < 50; i++) {
      var next = new SettingsNode(Map.of("round", "" + i));
      assertThat(writer.commit(List.of(mirror.refresh().settings().replace(next)))).isTrue();
      assertThat(mirror.refresh().settings().node()).isEqualTo(next);
    }
  }

  @Test
  void aTransactionWithAStaleStepChangesNothing() {
    Session session = session("");
    StateMirror mirror = StateMirror.open(session, null);
    ClusterState old = mirror.refresh();
    session.commit(List.of(old.controller().replace(new ControllerNode(1, 1, UUID.randomUUID()))));
    Write change = old.settings().replace(new SettingsNode(Map.of("a", "b")));

    assertThat(session.commit(List.of(change, old.controller().check()))).isFalse();
    assertThat(mirror.refresh().settings()).isEqualTo(old.settings());
  }

  @Test
  void findsWhatChangedWhileItWasDisconnected() throws IOException {
    Session session = session("");
    StateMirror mirror = StateMirror.open(session, null);
    var binding = BindingNode.first(1, UUID.randomUUID(), UUID.randomUUID(), "host", 1);
    session.commit(List.of(binding.create()));
    ClusterState before = mirror.refresh();
    int port = server.port();
    server.close();

    var recreated = BindingNode.first(1, binding.directory(), UUID.randomUUID(), "host", 1);
    try (var elsewhere = EmbeddedZooKeeper.start(data, "127.0.0.1", 0);
        var writer = Session.open(elsewhere.connectString(), TIMEOUT)) {
      writer.commit(List.of(before.bindings().get(1).delete(), recreated.create()));
    }
    server = EmbeddedZooKeeper.start(data, "127.0.0.1", port);

    ClusterState after =
        await()
            .atMost(TIMEOUT)
            .ignoreException(StoreException.class)
            .until(mirror::refresh, Objects::nonNull);
    assertThat(after.session()).isEqualTo(before.session());
    assertThat(after.bindings().get(1).node()).isEqualTo(recreated);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/chroot", "127.0.0.1:port", "127.0.0.1:99999", "127.0.0.1:1/a//b"})
  void refusesAMalformedAddress(String address) {
    assertThatThrownBy(() -> Session.open(address, TIMEOUT))
        .hasMessageContaining("HOST:PORT[,HOST:PORT...][/chroot]");
  }

  private Session session(String chroot) {
    Session session = Session.open(server.connectString() + chroot, TIMEOUT);
    sessions.add(session);
    return session;
  }
}
