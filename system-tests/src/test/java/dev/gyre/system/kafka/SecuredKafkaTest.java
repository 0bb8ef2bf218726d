package dev.gyre.system.kafka;

import static dev.gyre.system.kafka.KafkaClients.takeValues;
import static dev.gyre.system.kafka.ListenerTest.POLL;
import static dev.gyre.system.kafka.ListenerTest.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.system.process.Child;
import dev.gyre.system.process.Cluster;
import dev.gyre.system.process.Patience;
import dev.gyre.system.process.Ports;
import dev.gyre.system.process.ProcessTest;
import dev.gyre.testsupport.Authority;
import dev.gyre.testsupport.SecuredFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka's real clients on three secured brokers. A user has a topic and a group of its name. */
@Tag("long")
class SecuredKafkaTest extends ProcessTest {
  private static final String PASSWORD = "the-password-of-users";

  private Authority authority;
  private Admin admin;
  private KafkaClients kafka;
  private int users;

  @BeforeAll
  void startCluster() {
    terminal.export("GYRE_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    terminal.export("GYRE_ZOOKEEPER_PASSWORD", "the-password-of-zookeeper");
    var files = new SecuredFiles(terminal.directory().resolve("tls"));
    authority = files.authority();
    int port = Ports.free();
    terminal
        .gyre(
            "zookeeper",
            "--data=zookeeper",
            "--port=" + port,
            "--tls-cert=" + files.broker().certificate(),
            "--tls-key=" + files.broker().key())
        .awaitReady();
    String[] settings =
        Stream.concat(
                files.brokerSettings().entrySet().stream().map(Object::toString),
                Stream.of("zookeeper-tls-ca=" + authority.certificate()))
            .toArray(String[]::new);
    var cluster = new Cluster(terminal, Ports.address(port), 3, settings);
    admin =
        Admin.connect(
            cluster.servers(),
            Credentials.password("admin", SecuredFiles.ADMIN_PASSWORD)
                .trusting(authority.certificate()));
    kafka = new KafkaClients(cluster.kafkaServers());
  }

  @AfterAll
  void closeAdmin() {
    admin.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void javaProducesAndResumesInAGroup(boolean byCertificate) throws IOException {
    String user = newUser();
    String[] login = byCertificate ? javaCertificate(user) : javaPassword(user, PASSWORD);
    for (List<String> values : List.of(values(0, 2000), values(2000, 2100))) {
      kafka.send(user, values, login);
      try (var member = kafka.member(user, login)) {
        assertThat(takeValues(member, values.size())).containsExactlyInAnyOrderElementsOf(values);
      }
    }
  }

  @Test
  void javaIsToldWhatItMayNotDo() throws Exception {
    String user = newUser();
    String other = newUser();
    try (var own =
            org.apache.kafka.clients.admin.Admin.create(
                kafka.settings(javaPassword(user, PASSWORD)));
        var wrong = kafka.producer(javaPassword(user, "wrong"));
        var producer = kafka.producer(javaPassword(user, PASSWORD))) {
      assertThatThrownBy(() -> wrong.partitionsFor(user))
          .isInstanceOf(SaslAuthenticationException.class)
          .hasMessageContaining("password is wrong");
      assertThatThrownBy(() -> producer.partitionsFor(other))
          .isInstanceOf(TopicAuthorizationException.class);
      assertThat(own.listTopics().names().get()).containsExactly(user);
      assertThatThrownBy(own.createTopics(List.of(new NewTopic("new", 1, (short) 1))).all()::get)
          .hasCauseInstanceOf(TopicAuthorizationException.class)
          .hasMessageContaining("gyre acl grant");
      assertThatThrownBy(own.describeConsumerGroups(List.of(other)).all()::get)
          .hasCauseInstanceOf(GroupAuthorizationException.class);
    }
  }

  @Test
  void aRunningMemberHearsOfARevokedRight() {
    String user = newUser();
    kafka.send(user, values(0, 10), javaPassword(user, PASSWORD));
    try (var member = kafka.member(user, javaPassword(user, PASSWORD))) {
      takeValues(member, 10);
      admin.users().revoke(user, Resource.topic(user), Right.READ);
      Patience.await("the refusal")
          .pollInSameThread()
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> member.poll(POLL))
                      .isInstanceOf(TopicAuthorizationException.class));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void kcatProducesAndReadsInAGroup(boolean byCertificate) throws IOException {
    String user = newUser();
    String login = byCertificate ? kcatCertificate(user) : kcatPassword(user, PASSWORD);
    Client.feed(kcat(login, "-E -P -K: -X enable.idempotence=true -t " + user), values(0, 500))
        .endInput()
        .succeeds();
    Child member = kcat(login, "-E -c 500 -X auto.offset.reset=earliest -G " + user + " " + user);
    assertThat(member.succeeds().out().lines()).containsExactlyInAnyOrderElementsOf(values(0, 500));
  }

  @Test
  void kcatIsToldWhatItMayNotDo() {
    String user = newUser();
    String other = newUser();
    assertThat(kcat(kcatPassword(user, PASSWORD), "-m 60 -L").succeeds().out())
        .contains("topic \"" + user + "\"")
        .doesNotContain(other);
    assertThat(kcat(kcatPassword(user, PASSWORD), "-m 60 -C -t " + other).exitsWith(1).err())
        .contains("Topic authorization failed");
    Child wrong = kcat(kcatPassword(user, "wrong"), "-m 60 -L");
    Patience.await("the refusal").until(() -> wrong.err().contains("password is wrong"));
    wrong.kill();
  }

  private String newUser() {
    String user = "user-" + ++users + "-of-kafka";
    admin.createTopic(user, 3, 3, Map.of());
    admin.users().create(user, PASSWORD);
    admin.users().grant(user, Resource.topic(user), Right.READ, Right.WRITE);
    admin.users().grant(user, Resource.group(user), Right.READ);
    return user;
  }

  private String[] javaPassword(String user, String password) {
    return java(
        "security.protocol=SASL_SSL",
        "sasl.mechanism=SCRAM-SHA-256",
        "sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
            .formatted(user, password));
  }

  private String[] javaCertificate(String user) throws IOException {
    Authority.Pair own = authority.issue(user);
    Path both =
        authority.write(
            user + ".both", Files.readString(own.key()) + Files.readString(own.certificate()));
    return java("security.protocol=SSL", "ssl.keystore.type=PEM", "ssl.keystore.location=" + both);
  }

  private String[] java(String... login) {
    return Stream.concat(
            Stream.of(
                "ssl.truststore.type=PEM", "ssl.truststore.location=" + authority.certificate()),
            Stream.of(login))
        .toArray(String[]::new);
  }

  private static String kcatPassword(String user, String password) {
    return "security.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-256\nsasl.username=%s\nsasl.password=%s\n"
        .formatted(user, password);
  }

  private String kcatCertificate(String user) {
    Authority.Pair own = authority.issue(user);
    return "security.protocol=SSL\nssl.certificate.location=%s\nssl.key.location=%s\n"
        .formatted(own.certificate(), own.key());
  }

  private Child kcat(String login, String options) {
    Client.KCAT.require(terminal);
    Path settings =
        authority.write("kcat.conf", login + "ssl.ca.location=" + authority.certificate() + "\n");
    return terminal.start(
        "kcat",
        Stream.concat(
                Stream.of("-F", settings, "-b", kafka.servers()), Stream.of(options.split(" ")))
            .toArray());
  }
}
