package dev.gyre.cli.admin;

import static dev.gyre.cli.Call.gyre;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gyre.cli.Call;
import dev.gyre.testsupport.Authority;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RebuildCommandTest {
  private static final String PASSWORD = "the-password-of-zookeeper";

  @TempDir Path root;

  @Test
  void mistakesAreNamedBeforeZooKeeperIsAsked() throws IOException {
    String file = Files.writeString(root.resolve("notes"), "not a report").toString();
    assertThat(gyre("recover", "a", "b").exits(2).err()).contains("need --zookeeper");
    assertThat(gyre("recover", "a", "--dry-run").exits(2).err()).contains("--zookeeper");
    assertThat(gyre("recover", "--export=r", "--partition=1", "a").exits(2).err())
        .contains("whole cluster");
    assertThat(gyre("recover", "--export=r", "" + root).exits(1).err())
        .contains("no identity file");
    assertThat(gyre("recover", "--export=r", file).exits(1).err()).contains(file, "checksum");
    assertThat(gyre("recover", "--export=r", root + "/none").exits(1).err())
        .contains("No such file");
  }

  @Test
  @Tag("long")
  void aSecuredZooKeeperIsRebuiltWithItsPassword() throws IOException {
    var authority = new Authority(root);
    Authority.Pair own = authority.issue("zookeeper", "127.0.0.1");
    Path password = authority.write("password", PASSWORD);
    Function<String, Call> zooKeeper =
        data ->
            gyre(
                "zookeeper",
                "--data=" + root.resolve(data),
                "--port=0",
                "--tls-cert=" + own.certificate(),
                "--tls-key=" + own.key(),
                "--password-file=" + password);
    String data = root.resolve("broker").toString();
    Function<String, Call> broker =
        address ->
            gyre(
                "broker",
                "--id=1",
                "--zookeeper=" + address,
                "--data=" + data,
                "--port=0",
                "--kafka-port=off",
                "--http-port=off",
                "--set=zookeeper-tls-ca=" + authority.certificate(),
                "--set=zookeeper-password-file=" + password);
    try (Call first = zooKeeper.apply("first");
        Call running = broker.apply(first.awaitReady())) {
      gyre(
              "topic",
              "create",
              "kept",
              "--partitions=2",
              "--replicas=1",
              "--server",
              running.awaitReady())
          .succeeds();
    }

    try (Call second = zooKeeper.apply("second")) {
      String address = second.awaitReady() + "/new/chroot";
      String to = "--zookeeper=" + address;
      String trust = "--zookeeper-tls-ca=" + authority.certificate();
      assertThat(gyre("recover", to, trust, "--yes", data).exits(1).err())
          .contains("without a password");
      JsonNode plan =
          gyre("recover", to, trust, "--dry-run", "--json", data)
              .environment(Map.of("GYRE_ZOOKEEPER_PASSWORD", PASSWORD))
              .succeeds()
              .json();
      assertThat(plan.at("/topics/0/partitions/1/candidates")).hasToString("[1]");
      String login = "--zookeeper-password-file=" + password;
      assertThat(gyre("recover", to, trust, login, data).onTerminal().input("n\n").exits(1).err())
          .contains("Nothing was changed");
      gyre("recover", to, trust, login, data).onTerminal().input("y\n").succeeds();
      try (Call running = broker.apply(address)) {
        assertThat(gyre("topic", "list", "--server", running.awaitReady()).succeeds().out())
            .contains("kept");
      }
    }
  }
}
