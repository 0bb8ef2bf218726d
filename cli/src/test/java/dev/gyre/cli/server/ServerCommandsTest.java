package dev.gyre.cli.server;

import static dev.gyre.cli.Call.gyre;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.cli.Call;
import dev.gyre.protocol.Address;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class ServerCommandsTest {
  @TempDir Path data;

  @Test
  void devKeepsItsRecordsBrokersAndSettingsBetweenRuns() {
    try (Call first =
        gyre(
            "dev",
            "--data",
            data.toString(),
            "--port",
            "0",
            "--brokers",
            "2",
            "--set",
            "default-partitions=2")) {
      String servers = first.awaitReady();
      gyre("produce", "new", "--server", servers).input("kept\n").succeeds();
      gyre("config", "set", "auto-create-topics=false", "--server", servers).succeeds();
      assertThat(gyre("dev", "--data", data.toString(), "--port", "0").exits(1).err())
          .contains("is using");
      first.stop().succeeds();
    }

    assertThat(
            gyre("dev", "--data", data.toString(), "--port", "0", "--brokers", "1").exits(1).err())
        .contains("data of 2 brokers");

    try (Call second =
        gyre("dev", "--data", data.toString(), "--port", "0", "--kafka-port", "off")) {
      String servers = second.awaitReady();
      assertThat(second.out()).doesNotContain("Kafka");
      assertThat(Address.parseAll(servers)).hasSize(2);
      assertThat(gyre("consume", "new", "--until-end", "--server", servers).succeeds().out())
          .isEqualTo("kept\n");
      gyre("produce", "other", "--server", servers).exits(1);
    }
  }

  @Test
  void devMovesOnFromADefaultPortThatIsTakenButNotFromAChosenOne() throws IOException {
    try (ServerSocket taken = listen();
        Call dev =
            new Call(
                shell ->
                    new CommandLine(
                            new DevCommand(
                                shell,
                                taken.getLocalPort(),
                                taken.getLocalPort(),
                                taken.getLocalPort()))
                        .execute("--data", data.toString(), "--brokers", "2"))) {
      assertThat(
              gyre("dev", "--data", data.toString(), "--port", "" + taken.getLocalPort())
                  .exits(1)
                  .err())
          .contains(":" + taken.getLocalPort(), "in use");

      List<Address> brokers = Address.parseAll(dev.awaitReady());
      String ready = dev.out().lines().findFirst().orElseThrow();
      List<Address> kafka = Address.parseAll(ready.split(", Kafka on ")[1]);

      assertThat(brokers.get(0).port())
          .isGreaterThan(taken.getLocalPort())
          .isEqualTo(brokers.get(1).port() - 1);
      assertThat(kafka.get(0).port())
          .isGreaterThan(brokers.get(1).port())
          .isEqualTo(kafka.get(1).port() - 1);
      assertThat(dev.err())
          .contains(
              "the brokers start at " + brokers.get(0).port(),
              "Kafka's clients start at " + kafka.get(0).port());
      String http = dev.err().replaceFirst("(?s).*the ports for HTTP start at (\\d+).*", "$1");
      assertThat(dev.out().lines()).contains("The console is on http://127.0.0.1:" + http);
      assertThat(dev.out()).contains("gyre produce greetings --server " + brokers.get(0));
    }
  }

  @Test
  void aWrongCallOfDevLeavesNothingBehind() {
    for (String setting :
        List.of(
            "jornal-size=1GB",
            "journal-size=1",
            "segment-size=1MB",
            "id=4",
            "advertise=host:1",
            "advertise-kafka=host:1")) {
      gyre("dev", "--data", data.toString(), "--port", "0", "--set", setting).exits(2);
    }
    for (String port : List.of("65535", "-1", "some")) {
      gyre("dev", "--data", data.toString(), "--kafka-port", port).exits(2);
    }
    assertThat(data).isEmptyDirectory();
  }

  @Test
  void healthFollowsSeparateBrokersAsTheyComeAndGo() throws IOException {
    int port;
    try (ServerSocket free = listen()) {
      port = free.getLocalPort();
    }
    String server = "127.0.0.1:" + port;
    Path file = Files.writeString(data.resolve("broker.conf"), "id = 7\nrack = file\nweight = 3\n");
    assertThat(gyre("health", "--server", server).exits(1).err()).contains("Found no Gyre cluster");
    Call waiting = gyre("health", "--wait", "1m", "--server", server).start();

    try (Call zookeeper = gyre("zookeeper", "--data", data + "/zk", "--port", "0");
        Call one =
            gyre(
                    "broker",
                    "--config",
                    file.toString(),
                    "--zookeeper",
                    zookeeper.awaitReady(),
                    "--data",
                    data + "/7",
                    "--port",
                    "" + port,
                    "--kafka-port=0",
                    "--weight",
                    "1")
                .environment(Map.of("GYRE_CFG_RACK", "variable", "GYRE_CFG_WEIGHT", "2"));
        Call other =
            gyre(
                "broker",
                "--id",
                "8",
                "--zookeeper",
                zookeeper.awaitReady(),
                "--data",
                data + "/8",
                "--kafka-port=0",
                "--port",
                "0")) {
      assertThat(one.awaitReady()).isEqualTo(server);
      assertThat(waiting.succeeds().out()).startsWith("healthy");
      other.awaitReady();
      assertThat(gyre("topic", "create", "t", "--server", server).exits(1).err())
          .contains("the ring has 2 brokers", "--replicas 2");
      gyre("topic", "create", "t", "--partitions", "4", "--replicas", "1", "--server", server)
          .succeeds();
      assertThat(gyre("ring", "--server", server).succeeds().out())
          .containsPattern("(?m)^7 +variable +1 ");

      other.stop().succeeds();

      var report = gyre("health", "--json", "--server", server).exits(1).json();
      assertThat(report.get("healthy").asBoolean()).isFalse();
      assertThat(report.get("problems")).hasSize(2);
      one.stop().succeeds();
      zookeeper.stop().succeeds();
    }
  }

  @Test
  void serversNameWhatTheirCallLacks() {
    assertThat(gyre("broker", "--id", "1", "--port", "0").exits(2).err())
        .contains("zookeeper is not set");
    assertThat(gyre("broker", "--id", "1", "--set", "id=2").exits(2).err()).contains("not both");
    assertThat(
            gyre("zookeeper", "--data", data.toString(), "--port", "0", "--id", "1").exits(2).err())
        .contains("--peers");
  }

  private static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
  }
}
