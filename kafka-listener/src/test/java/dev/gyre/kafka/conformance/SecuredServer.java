package dev.gyre.kafka.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.kafka.KafkaProtocol;
import dev.gyre.protocol.security.ScramClient;
import dev.gyre.protocol.security.ScramServer;
import dev.gyre.protocol.security.Secret;
import dev.gyre.protocol.security.Tls;
import dev.gyre.protocol.security.TlsFiles;
import dev.gyre.testsupport.Authority;
import dev.gyre.testsupport.SecuredFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;

/** A secured broker in this process. Its users all have the same password. */
final class SecuredServer implements AutoCloseable {
  static final String PASSWORD = "the-password-of-users";

  final GyreServer server;
  final Admin admin;
  private final Authority authority;
  private final SSLContext anonymous;
  private int users;

  SecuredServer(Path root, Map<String, String> settings) throws Exception {
    var files = new SecuredFiles(root.resolve("tls"));
    authority = files.authority();
    anonymous = contextOf(new TlsFiles(null, null, authority.certificate()));
    var given = new HashMap<>(settings);
    given.putAll(files.brokerSettings());
    server =
        new GyreServer(
            root,
            given,
            new KafkaProtocol(),
            Credentials.password("admin", SecuredFiles.ADMIN_PASSWORD)
                .trusting(authority.certificate()));
    admin = server.admin();
  }

  /** One with no rights. */
  String newUser() {
    String user = "user" + ++users;
    admin.users().create(user, PASSWORD);
    return user;
  }

  Line connect() throws IOException {
    return new Line(server.port(), anonymous);
  }

  Line connectWithCertificateOf(String user) throws IOException {
    Authority.Pair own = authority.issue(user);
    return new Line(
        server.port(),
        contextOf(new TlsFiles(own.certificate(), own.key(), authority.certificate())));
  }

  Line logIn(String user) throws IOException {
    Line line = connect();
    assertThat(logIn(line, user, PASSWORD, 2).errorCode()).isZero();
    return line;
  }

  /** Returns the last reply. */
  static SaslAuthenticateResponseData logIn(Line line, String user, String password, int version)
      throws IOException {
    assertThat(shakeHands(line, 1).errorCode()).isZero();
    ScramClient.Exchange scram = scram(user, password);
    SaslAuthenticateResponseData challenge = line.ask(token(scram.first()), version);
    SaslAuthenticateResponseData verdict =
        line.ask(token(scram.prove(challenge.authBytes())), version);
    if (verdict.errorCode() == 0) {
      scram.verify(verdict.authBytes());
    }
    return verdict;
  }

  static SaslHandshakeResponseData shakeHands(Line line, int version) throws IOException {
    return line.ask(new SaslHandshakeRequestData().setMechanism(ScramServer.MECHANISM), version);
  }

  static ScramClient.Exchange scram(String user, String password) {
    return new ScramClient(user, Secret.of(password, "the test")).begin();
  }

  static SaslAuthenticateRequestData token(byte[] bytes) {
    return new SaslAuthenticateRequestData().setAuthBytes(bytes);
  }

  private static SSLContext contextOf(TlsFiles files) {
    try (Tls tls = Tls.forClient(files)) {
      return tls.context();
    }
  }

  @Override
  public void close() throws Exception {
    admin.close();
    server.close();
  }
}
