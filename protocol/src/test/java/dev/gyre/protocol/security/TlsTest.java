package dev.gyre.protocol.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.gyre.protocol.Address;
import dev.gyre.testsupport.Authority;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TlsTest {
  private static final ByteBufAllocator ALLOCATOR = UnpooledByteBufAllocator.DEFAULT;

  @TempDir Path directory;
  private Authority authority;
  private Authority.Pair broker;
  private Tls server;
  private Tls client;

  /** Who each end took the other for, or why the client gave up. */
  private record Outcome(String server, String client, String failure) {}

  @BeforeEach
  void issue() {
    authority = new Authority(directory.resolve("own"));
    broker = authority.issue("broker", "broker.example", "127.0.0.1");
    server = serverOf(broker);
    client = new Tls(new TlsFiles(null, null, authority.certificate()), false);
  }

  @Test
  void aHostMustBeInTheCertificate() {
    assertThat(shake("broker.example")).isEqualTo(new Outcome("broker", "", ""));
    assertThat(shake("127.0.0.1").server).isEqualTo("broker");
    assertThat(shake("other.example").failure)
        .startsWith("Its certificate is not for other.example.");
    assertThat(shake("127.0.0.2").failure).startsWith("Its certificate is not for 127.0.0.2.");
  }

  @Test
  void anotherAuthoritysServerIsNotTrusted() {
    server = serverOf(new Authority(directory.resolve("other")).issue("broker", "127.0.0.1"));
    assertThat(shake("127.0.0.1").failure)
        .contains("not trusted by " + authority.certificate(), "--tls-ca");
    client = new Tls(new TlsFiles(null, null, null), false);
    assertThat(shake("127.0.0.1").failure).contains("not trusted by this JVM");
  }

  @Test
  void aCertificateThatHasExpiredWhileItWasServedIsRefused() throws IOException {
    Authority.Pair old =
        authority.issueUntil(Instant.parse("2020-01-01T00:00:00Z"), "old", "127.0.0.1");
    SslContext serving =
        SslContextBuilder.forServer(old.certificate().toFile(), old.key().toFile()).build();
    assertThat(shake("127.0.0.1", serving.newHandler(ALLOCATOR)).failure)
        .startsWith("Its certificate is not valid now");
  }

  @Test
  void aUserIsNamedOnlyByACertificateFromTheServersAuthority() {
    client = userOf(authority.issue("ann"));
    assertThat(shake("127.0.0.1").client).isEqualTo("ann");

    Tls asking = server;
    server = new Tls(new TlsFiles(broker.certificate(), broker.key(), null), true);
    assertThat(shake("127.0.0.1")).isEqualTo(new Outcome("broker", "", ""));

    // An authority of the same name, so that the client does send its certificate.
    server = asking;
    client = userOf(new Authority(directory.resolve("other/own")).issue("ann"));
    assertThat(shake("127.0.0.1").failure).startsWith("It does not accept the certificate in");
  }

  @Test
  void aChangedPairIsTakenOnceItIsWholeAndABadOneWarnsOnce() throws IOException {
    Authority.Pair renewed = authority.issue("renewed", "127.0.0.1");
    String whole = Files.readString(renewed.certificate());

    Files.writeString(broker.certificate(), whole.substring(0, 200));
    assertThat(warningsOfLooks()).singleElement().asString().contains("cut short");
    Files.writeString(broker.certificate(), whole);
    assertThat(warningsOfLooks())
        .singleElement()
        .asString()
        .contains("not the key of the certificate for CN=renewed");
    Files.delete(broker.key());
    assertThat(warningsOfLooks()).singleElement().asString().contains("no such file");
    assertThat(shake("127.0.0.1").server).isEqualTo("broker");

    Files.copy(renewed.key(), broker.key());
    assertThat(warningsOfLooks()).isEmpty();
    assertThat(shake("127.0.0.1").server).isEqualTo("renewed");
  }

  @Test
  void aPairThatIsReplacedAcrossALookDrawsNoWarning() throws IOException {
    Authority.Pair renewed = authority.issue("renewed", "127.0.0.1");
    Files.copy(renewed.certificate(), broker.certificate(), REPLACE_EXISTING);
    assertThat(warningsOf(server::look)).isEmpty();
    Files.copy(renewed.key(), broker.key(), REPLACE_EXISTING);
    assertThat(warningsOfLooks()).isEmpty();
    assertThat(shake("127.0.0.1").server).isEqualTo("renewed");
  }

  @Test
  void aClientFollowsItsAuthorities() throws IOException {
    var next = new Authority(directory.resolve("next"));
    server = serverOf(next.issue("next", "127.0.0.1"));
    assertThat(shake("127.0.0.1").failure).contains("not trusted");

    Files.writeString(
        authority.certificate(),
        Files.readString(authority.certificate()) + Files.readString(next.certificate()));
    client.look();
    client.look();
    assertThat(shake("127.0.0.1").server).isEqualTo("next");
  }

  @Test
  void oneFileMayHoldBothAndComeFromWindows() throws IOException {
    String both =
        "subject=CN = broker\n"
            + Files.readString(broker.key())
            + Files.readString(broker.certificate());
    Path file = authority.write("both.pem", "\uFEFF" + both.replaceAll("\r?\n", "\r\n"));
    server = serverOf(new Authority.Pair(file, file));
    assertThat(shake("127.0.0.1").server).isEqualTo("broker");
  }

  /** PKCS #8 ends in the bare key, after a header of a size that is fixed for the algorithm. */
  @ParameterizedTest
  @CsvSource({"rsa2048,RSA,26", "ecp256,EC,28"})
  void keysOfTheOlderFormsAreRead(
      CertificateBuilder.Algorithm algorithm, String label, int headerBytes) throws Exception {
    X509Bundle made =
        new CertificateBuilder()
            .subject("CN=old")
            .algorithm(algorithm)
            .setIsCertificateAuthority(true)
            .buildSelfSigned();
    byte[] wrapped = made.getKeyPair().getPrivate().getEncoded();
    String bare =
        Base64.getMimeEncoder()
            .encodeToString(Arrays.copyOfRange(wrapped, headerBytes, wrapped.length));
    Path file =
        authority.write(
            "old.key",
            "-----BEGIN %1$s PRIVATE KEY-----\n%2$s\n-----END %1$s PRIVATE KEY-----\n"
                .formatted(label, bare));
    assertThat(Pem.read(file).keyOf(made.getCertificate()).getEncoded()).isEqualTo(wrapped);
  }

  @Test
  void unusableFilesAreNamedWithTheRemedy() throws IOException {
    Path locked =
        authority.write(
            "locked.key", Files.readString(broker.key()).replace("PRIVATE", "ENCRYPTED PRIVATE"));
    assertThatThrownBy(() -> serverOf(new Authority.Pair(broker.certificate(), locked)))
        .hasMessageContainingAll("locked.key", "openssl pkey");
    assertThatThrownBy(() -> serverOf(new Authority.Pair(broker.key(), broker.certificate())))
        .hasMessageContainingAll("broker.key", "BEGIN CERTIFICATE");
    assertThatThrownBy(
            () -> serverOf(authority.issueUntil(Instant.parse("2020-01-01T00:00:00Z"), "old")))
        .hasMessageContainingAll("old.pem", "expired at 2020-01-01");
  }

  private Tls serverOf(Authority.Pair pair) {
    return new Tls(new TlsFiles(pair.certificate(), pair.key(), authority.certificate()), true);
  }

  private Tls userOf(Authority.Pair pair) {
    return new Tls(new TlsFiles(pair.certificate(), pair.key(), authority.certificate()), false);
  }

  private List<String> warningsOfLooks() {
    return warningsOf(() -> IntStream.range(0, 5).forEach(look -> server.look()));
  }

  private static List<String> warningsOf(Runnable task) {
    PrintStream usual = System.err;
    var log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      task.run();
    } finally {
      System.setErr(usual);
    }
    return log.toString(UTF_8).lines().filter(line -> line.contains("WARN")).toList();
  }

  private Outcome shake(String host) {
    return shake(host, server.accept(ALLOCATOR));
  }

  private Outcome shake(String host, SslHandler accepting) {
    var address = new Address(host, 7400);
    SslHandler connecting = client.connect(ALLOCATOR, address);
    var serverEnd = new EmbeddedChannel(accepting);
    var clientEnd = new EmbeddedChannel(connecting);
    Throwable failure = null;
    for (int flight = 0; flight < 3 && failure == null; flight++) {
      catchThrowable(() -> carry(clientEnd, serverEnd));
      failure = catchThrowable(() -> carry(serverEnd, clientEnd));
    }
    return failure != null
        ? new Outcome(
            "",
            "",
            TlsFailures.explain(failure, address, client.files()).orElseThrow().getMessage())
        : new Outcome(
            Tls.nameOf(connecting.engine().getSession()).orElse(""),
            Tls.nameOf(accepting.engine().getSession()).orElse(""),
            "");
  }

  private static void carry(EmbeddedChannel from, EmbeddedChannel to) {
    for (ByteBuf bytes; (bytes = from.readOutbound()) != null; ) {
      to.writeInbound(bytes);
    }
  }
}
