package dev.gyre.cli.server;

import static dev.gyre.cli.Call.gyre;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.cli.Call;
import dev.gyre.testsupport.Authority;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperCommandTest {
  private static final String PASSWORD = "the-password-of-zookeeper";

  @TempDir Path root;

  @Test
  void refusesToListenBeyondLoopbackOrToBeHalfSecured() {
    Authority.Pair own = new Authority(root).issue("zookeeper", "127.0.0.1");
    assertThat(zooKeeper("--host=0.0.0.0").exits(2).err()).contains("--insecure");
    assertThat(zooKeeper("--id=1", "--peers=1=0.0.0.0:2888:3888,2=127.0.0.1:2:3").exits(2).err())
        .contains("--insecure");
    assertThat(
            zooKeeper("--tls-cert=" + own.certificate(), "--tls-key=" + own.key()).exits(2).err())
        .contains("TLS and a password go together");
    assertThat(zooKeeper().environment(password(PASSWORD)).exits(2).err())
        .contains("TLS and a password go together");
  }

  @Test
  @Tag("long")
  void aBrokerJoinsASecuredServerOnlyWithItsPassword() {
    var authority = new Authority(root);
    Authority.Pair own = authority.issue("zookeeper", "127.0.0.1");
    try (Call server =
        zooKeeper(
            "--tls-cert=" + own.certificate(),
            "--tls-key=" + own.key(),
            "--password-file=" + authority.write("password", PASSWORD + "\n"))) {
      String[] broker = {
        "broker",
        "--id=1",
        "--zookeeper=" + server.awaitReady(),
        "--data=" + root.resolve("broker"),
        "--port=0",
        "--kafka-port=off",
        "--set=zookeeper-tls-ca=" + authority.certificate()
      };
      assertThat(gyre(broker).exits(1).err()).contains("without a password");
      assertThat(gyre(broker).environment(password("not-" + PASSWORD)).exits(1).err())
          .contains("with this password")
          .doesNotContain(PASSWORD);
      try (Call running = gyre(broker).environment(password(PASSWORD))) {
        gyre(
                "topic",
                "create",
                "kept",
                "--partitions=1",
                "--replicas=1",
                "--server",
                running.awaitReady())
            .succeeds();
        assertThat(System.getProperties().toString()).doesNotContain(PASSWORD);
      }
    }
  }

  private Call zooKeeper(String... options) {
    return gyre(
        Stream.concat(
                Stream.of("zookeeper", "--data=" + root.resolve("zookeeper"), "--port=0"),
                Stream.of(options))
            .toArray(String[]::new));
  }

  private static Map<String, String> password(String text) {
    return Map.of("GYRE_ZOOKEEPER_PASSWORD", text);
  }
}
