package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.gyre.broker.settings.SecuritySettings;
import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.consumer.Message;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.security.Tls;
import dev.gyre.protocol.security.TlsFiles;
import dev.gyre.testsupport.Authority;
import dev.gyre.testsupport.SecuredFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Logins and refusals on a secured cluster whose brokers are all in order. */
class SecuredClusterTest {
  @TempDir static Path root;
  private static SecuredFiles files;
  private static LocalCluster cluster;
  private static Path authority;

  @BeforeAll
  static void start() throws Exception {
    files = new SecuredFiles(root.resolve("own"));
    authority = files.authority().certificate();
    cluster = LocalCluster.secured(root, files);
    cluster.start(1);
    cluster.start(2);
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  /** A write is acknowledged only when the other broker has logged in and fetched it. */
  @Test
  void recordsOfAnySizeAreReplicatedAndReadByAGroup() {
    String topic = cluster.newTopic(2, Map.of("min-in-sync", "2", "max-record-size", "4MB"));
    List<String> values = new ArrayList<>();
    try (var producer = cluster.producer().connect()) {
      for (int size : new int[] {0, 1, 16_300, 16_384, 70_000, 3 << 20, 100, 200_000}) {
        values.add(
            new Random(size)
                .ints(size, 'a', 'z')
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString());
        producer.send(topic, "key", values.get(values.size() - 1));
      }
    }
    try (var consumer = cluster.consumer().group("readers").topics(topic).connect()) {
      assertThat(
              LocalCluster.take(consumer, values.size()).stream()
                  .map(Message::value)
                  .toList()
                  .equals(values))
          .isTrue();
      consumer.commit();
    }
  }

  @Test
  void aWrongPasswordAndAnUnknownUserAreRefusedAlike() {
    for (String user : List.of("admin", "nobody", SecuritySettings.BROKER_USER)) {
      assertThat(
              refusalOf(
                  Credentials.password(user, "guess").trusting(authority), ErrorCode.LOGIN_FAILED))
          .matches(
              "Cannot use [\\d.:]+ The login of "
                  + Pattern.quote(user)
                  + " failed. The user name or the password is wrong.");
    }
  }

  @Test
  void aCertificateLogsInOnlyAUserWhoExists() {
    for (String name : List.of("nobody", "admin", SecuritySettings.BROKER_USER)) {
      assertThat(refusalOf(certified(files.authority(), name), ErrorCode.LOGIN_FAILED))
          .contains(name, "gyre user");
    }
    assertThat(
            refusalOf(
                certified(new Authority(root.resolve("other")), "ann"), ErrorCode.LOGIN_FAILED))
        .contains("no certificate", "tls-ca");
  }

  /** Its authority has the right name, so the client does send it. */
  @Test
  void aCertificateFromAnotherAuthorityEndsTheHandshake() {
    assertThat(
            refusalOf(
                certified(new Authority(root.resolve("other/own")), "ann"), ErrorCode.TLS_FAILED))
        .contains("does not accept the certificate");
  }

  @Test
  void aBrokerThatIsNotTrustedGetsNoLogin() {
    assertThat(
            refusalOf(
                Credentials.password("admin", SecuredFiles.ADMIN_PASSWORD), ErrorCode.TLS_FAILED))
        .contains("not trusted by this JVM", "--tls-ca");
  }

  @Test
  void aClientWithoutTlsIsToldWhatItLacks() {
    assertThat(refusalOf(Credentials.none(), ErrorCode.TLS_FAILED))
        .contains("speaks TLS", "--user");
  }

  @Test
  void aRefusalCountsForMoreThanASeedThatIsDown() throws IOException {
    int closed;
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      closed = free.getLocalPort();
    }
    String seeds = "127.0.0.1:" + closed + "," + cluster.servers();
    assertThat(catchThrowableOfType(GyreException.class, () -> Admin.connect(seeds)).code())
        .isEqualTo(ErrorCode.TLS_FAILED);
  }

  /** A frame, a login message that claims 32 KB, and one that only a broker may send. */
  @ParameterizedTest
  @ValueSource(strings = {"0000000a000000010000000201ff", "027fff", "030000"})
  void nothingButALoginIsReadBeforeOne(String hex) throws IOException {
    try (var tls = Tls.forClient(new TlsFiles(null, null, authority));
        Socket socket =
            tls.context()
                .getSocketFactory()
                .createSocket("127.0.0.1", cluster.broker(1).address().port())) {
      socket.getOutputStream().write(HexFormat.of().parseHex("4759524500010001" + hex));
      ByteBuffer all = ByteBuffer.wrap(socket.getInputStream().readAllBytes());
      assertThat(all.get(8)).as("the kind that follows the greeting").isEqualTo((byte) 4);
      assertThat(ErrorCode.of(all.getShort(11))).isEqualTo(ErrorCode.LOGIN_FAILED);
    }
  }

  private static Credentials certified(Authority issuer, String name) {
    Authority.Pair pair = issuer.issue(name);
    return Credentials.certificate(pair.certificate(), pair.key()).trusting(authority);
  }

  /** A client that retried would end in another code, {@code TIMED_OUT}. */
  private static String refusalOf(Credentials credentials, ErrorCode code) {
    GyreException refusal =
        catchThrowableOfType(
            GyreException.class, () -> Admin.connect(cluster.servers(), credentials));
    assertThat(refusal.code()).as(refusal.getMessage()).isEqualTo(code);
    return refusal.getMessage();
  }
}
