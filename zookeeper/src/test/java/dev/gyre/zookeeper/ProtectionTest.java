package dev.gyre.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.apache.zookeeper.KeeperException.NoAuthException;
import org.apache.zookeeper.ZKUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On a server that admits everyone, as an external one does, only the ACLs protect the nodes. */
class ProtectionTest {
  private static final String OLD = "the-earlier-password";
  private static final String NEW = "the-present-password";

  private EmbeddedZooKeeper server;

  @BeforeEach
  void start(@TempDir Path data) throws IOException {
    server = EmbeddedZooKeeper.start(data, "127.0.0.1", 0);
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void nodesMadeBeforeAndAfterThePasswordAreClosedToOthers() throws Exception {
    try (Session open = join(Passwords.NONE)) {
      assertThat(open.commit(List.of(new NameNode("before", UUID.randomUUID()).create()))).isTrue();
      try (Session broker = join(Passwords.parse(NEW))) {
        assertThat(broker.commit(List.of(new NameNode("after", UUID.randomUUID()).create())))
            .isTrue();
        assertThat(pathsOf(broker)).contains("/site/gyre/names/before", "/site/gyre/names/after");
        assertClosedTo(open, pathsOf(broker));
      }
    }
    assertThatThrownBy(() -> join(Passwords.NONE)).hasMessageContaining("without a password");
    assertThatThrownBy(() -> join(Passwords.parse(OLD))).hasMessageContaining("with this password");
  }

  @Test
  void thePasswordChangesOneBrokerAtATime() throws Exception {
    try (Session first = join(Passwords.parse(OLD));
        Session second = join(Passwords.parse(OLD + " " + NEW))) {
      assertThat(pathsOf(first)).isNotEmpty();
      try (Session third = join(Passwords.parse(NEW))) {
        assertThat(pathsOf(second)).isEqualTo(pathsOf(third));
        assertClosedTo(first, pathsOf(third));
      }
    }
  }

  @Test
  void anotherClustersNodesAreLeftAsTheyAre() {
    join(Passwords.NONE).close();
    try (Session stranger = open(Passwords.parse(NEW))) {
      assertThatThrownBy(() -> StateMirror.open(stranger, UUID.randomUUID()))
          .hasMessageContaining("Nothing was changed");
    }
    join(Passwords.NONE).close();
  }

  @Test
  void refusesAPasswordThatIsEasyToGuess() {
    assertThatThrownBy(() -> Passwords.parse("hunter2"))
        .hasMessageContaining("16 to 256")
        .hasMessageNotContaining("hunter2");
  }

  private static void assertClosedTo(Session outsider, List<String> paths) {
    for (String path : paths) {
      var curator = outsider.curator();
      assertThatThrownBy(() -> curator.getData().forPath(path), path)
          .isInstanceOf(NoAuthException.class);
      assertThatThrownBy(() -> curator.setData().forPath(path), path)
          .isInstanceOf(NoAuthException.class);
      assertThatThrownBy(() -> curator.create().forPath(path + "/child"), path)
          .isInstanceOf(NoAuthException.class);
    }
  }

  private static List<String> pathsOf(Session session) throws Exception {
    return ZKUtil.listSubTreeBFS(NodeReader.on(session).handle(), session.root());
  }

  private Session join(Passwords passwords) {
    Session session = open(passwords);
    try {
      StateMirror.open(session, null).refresh();
      return session;
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private Session open(Passwords passwords) {
    return Session.open(
        server.connectString() + "/site",
        Duration.ofSeconds(30),
        new Credentials(passwords, null, null, false));
  }
}
