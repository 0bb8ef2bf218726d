package dev.gyre.system.packaging;

import static dev.gyre.system.process.Terminal.DISTRIBUTION;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.system.process.Child;
import dev.gyre.system.process.ProcessTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

/** What can be known of the files in {@code deploy/} and {@code conf/} without a cluster. */
class DeploymentFilesTest extends ProcessTest {
  private Path secrets;

  @BeforeAll
  void makeSecrets() {
    secrets = terminal.directory().resolve("my secrets");
    makeSecrets(secrets, "*.broker.test,127.0.0.1").succeeds();
  }

  @Test
  void aSecondRunRenewsTheCertificatesAndKeepsTheRest() throws IOException {
    List<String> kept =
        List.of(
            "ca.crt",
            "broker/tls.key",
            "broker/secret",
            "broker/admin-password",
            "zookeeper/password");
    var before = new HashMap<String, String>();
    for (String file : kept) {
      before.put(file, Files.readString(secrets.resolve(file)));
    }

    makeSecrets(secrets, "added.test").succeeds();

    before.forEach((file, text) -> assertThat(secrets.resolve(file)).hasContent(text));
    Path authority = secrets.resolve("ca.crt");
    Path renewed = secrets.resolve("broker/tls.crt");
    terminal
        .start("openssl", "verify", "-verify_hostname", "added.test", "-CAfile", authority, renewed)
        .succeeds();
  }

  @Test
  void onlyItsMakerCanEnterTheSecrets() throws IOException {
    assertThat(Files.getPosixFilePermissions(secrets)).allMatch(p -> p.name().startsWith("OWNER"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a,,b", "a b", "a\nbasicConstraints=CA:true"})
  void whatIsNoListOfHostsMakesNothing(String hosts) {
    Path directory = terminal.directory().resolve("unmade");

    assertThat(makeSecrets(directory, hosts).exitsWith(2).err()).contains("not a list of host");
    assertThat(directory).doesNotExist();
  }

  @Test
  void aDirectoryWithOtherFilesIsLeftAlone() {
    assertThat(makeSecrets(terminal.directory(), "a").exitsWith(2).err()).contains("no ca.key");
  }

  @Test
  void theExampleIsSecuredWithAllItsLinesInForce() throws IOException {
    Path file = write(example().replaceAll("(?m)^#(?=\\w)", ""));

    assertThat(BrokerSettings.load(Map.of(), Map.of(), file).security().isSecured()).isTrue();
  }

  @Test
  void aBrokerTakesTheSettingsOfItsPod() throws IOException {
    String manifest = Files.readString(DISTRIBUTION.resolve("deploy/kubernetes/broker.yaml"));
    JsonNode variables =
        StreamSupport.stream(new Yaml().loadAll(manifest).spliterator(), false)
            .map(new ObjectMapper()::<JsonNode>valueToTree)
            .filter(resource -> resource.path("kind").asText().equals("StatefulSet"))
            .findFirst()
            .orElseThrow()
            .at("/spec/template/spec/containers/0/env");
    var environment = new HashMap<String, String>();
    for (JsonNode variable : variables) {
      // The one variable without a value is the pod's number.
      String value = variable.path("value").asText("2").replace("$(GYRE_CFG_ID)", "2");
      environment.put(variable.path("name").asText(), value);
    }

    BrokerSettings settings = BrokerSettings.load(Map.of(), environment, write(example()));

    assertThat(settings.id()).isEqualTo(2);
    assertThat(settings.http().hosts()).contains("broker-2.broker.gyre.svc.cluster.local");
  }

  private String example() throws IOException {
    return Files.readString(DISTRIBUTION.resolve("conf/broker.conf"))
        .replace("/etc/gyre/secrets", secrets.resolve("broker").toString());
  }

  private Path write(String configuration) throws IOException {
    return Files.writeString(terminal.directory().resolve("broker.conf"), configuration);
  }

  private Child makeSecrets(Path directory, String brokers) {
    return terminal.start(DISTRIBUTION.resolve("deploy/make-secrets"), directory, brokers, "zk");
  }
}
