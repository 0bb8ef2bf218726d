package dev.gyre.cli.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.cli.Call;
import dev.gyre.client.Credentials;
import dev.gyre.testsupport.SecuredFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecuredCommandsTest {
  @TempDir static Path root;
  private static SecuredFiles files;
  private static Call dev;
  private static String servers;

  @BeforeAll
  static void start() {
    files = new SecuredFiles(root.resolve("pem"));
    var line =
        new ArrayList<>(
            List.of(
                "dev", "--brokers", "1", "--port", "0", "--data", root.resolve("data").toString()));
    files.brokerSettings().forEach((key, value) -> line.addAll(List.of("--" + key, value)));
    dev = Call.gyre(line.toArray(String[]::new));
    servers = dev.awaitReady();
  }

  @AfterAll
  static void stop() {
    dev.close();
  }

  @Test
  void everyClientCommandLogsIn() {
    asAdmin("produce orders").input("tea\n").succeeds();
    assertThat(asAdmin("consume orders --group readers --until-end").succeeds().out())
        .isEqualTo("tea\n");
    for (String line :
        List.of(
            "topic describe orders",
            "group seek readers --topic orders --to earliest",
            "ring",
            "ring owner orders k",
            "rebalance --status",
            "health",
            "bench produce --records 100 --partitions 1")) {
      asAdmin(line).succeeds();
    }
    assertThat(asAdmin("config list").succeeds().out())
        .doesNotContain(SecuredFiles.SECRET, SecuredFiles.ADMIN_PASSWORD);
  }

  @Test
  void variablesStandInForFlagsAndGiveWayToThem() {
    String authority = files.authority().certificate().toString();
    gyre("topic list")
        .environment(
            Map.of(
                "GYRE_TLS_CA",
                authority,
                "GYRE_USER",
                "admin",
                "GYRE_PASSWORD",
                SecuredFiles.ADMIN_PASSWORD,
                "GYRE_TLS_CERT",
                ""))
        .succeeds();
    asAdmin("topic list")
        .environment(
            Map.of(
                "GYRE_TLS_CA",
                "absent",
                "GYRE_USER",
                "ann",
                "GYRE_PASSWORD",
                "other",
                "GYRE_TLS_CERT",
                "absent"))
        .succeeds();
  }

  @Test
  void aRefusalEndsEvenACommandThatWasToldToWait() {
    assertThat(gyre("health --wait 1h").exits(1).err()).contains("speaks TLS", "--user");
  }

  @ParameterizedTest
  @CsvSource({
    "--tls, demands a login",
    "--tls-ca ca.pem, demands a login",
    "--user ann, needs a password",
    "--password-file p, needs --user",
    "--user ann --password-file absent, Cannot use absent: there is no such file",
    "--tls-cert ann.pem, go together",
    "--tls-cert absent.pem --tls-key absent.key, Cannot use absent.pem"
  })
  void halfALoginIsAWrongCall(String flags, String words) {
    assertThat(gyre("topic list " + flags).exits(2).err()).contains(words);
  }

  @Test
  void aServerThatIsNotSecuredStaysOnLoopback() {
    String data = root.resolve("exposed").toString();
    for (Call server :
        List.of(
            Call.gyre("dev", "--data", data, "--port", "0", "--set", "host=0.0.0.0"),
            Call.gyre(
                "broker",
                "--data",
                data,
                "--port",
                "0",
                "--id",
                "1",
                "--zookeeper",
                servers,
                "--host",
                "0.0.0.0"))) {
      assertThat(server.exits(2).err()).contains("Will not listen on 0.0.0.0", "--insecure");
    }
    assertThat(Path.of(data)).doesNotExist();

    settings(Map.of()).security().checkExposure("localhost");
    settings(Map.of("insecure", "true")).security().checkExposure("0.0.0.0");
    settings(files.brokerSettings()).security().checkExposure("0.0.0.0");
  }

  @Test
  void aBrokerIsSecuredWhollyOrRefusesToStart() {
    var given = new HashMap<>(files.brokerSettings());
    given.put("secret-file", files.authority().write("short", "hunter2\n").toString());
    assertThatThrownBy(() -> settings(given))
        .hasMessageContaining("16 characters")
        .hasMessageNotContaining("hunter2");
    given.remove("secret-file");
    assertThatThrownBy(() -> settings(given)).hasMessageContaining("GYRE_SECRET");
    given.remove("tls-cert");
    assertThatThrownBy(() -> settings(given)).hasMessageContaining("go together");
    given.remove("tls-key");
    assertThatThrownBy(() -> settings(given))
        .hasMessageContaining("admin-password-file has no effect");
  }

  @Test
  void settingsAndCredentialsShowNoSecret() {
    BrokerSettings settings = settings(files.brokerSettings());
    assertThat(
            settings
                + " "
                + settings.security().peerCredentials()
                + " "
                + Credentials.password("admin", SecuredFiles.ADMIN_PASSWORD))
        .doesNotContain(SecuredFiles.SECRET, SecuredFiles.ADMIN_PASSWORD);
  }

  private static BrokerSettings settings(Map<String, String> security) {
    var given = new HashMap<>(security);
    given.putAll(Map.of("id", "1", "zookeeper", "unused", "data", "unused"));
    return BrokerSettings.of(given);
  }

  private static Call asAdmin(String line) {
    return gyre(line, files.adminFlags());
  }

  private static Call gyre(String line) {
    return gyre(line, List.of());
  }

  private static Call gyre(String line, List<String> flags) {
    return Call.gyre(
        Stream.of(List.of(line.split(" ")), flags, List.of("--server", servers))
            .flatMap(List::stream)
            .toArray(String[]::new));
  }
}
