package dev.gyre.broker.server;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.access.Caller;
import dev.gyre.broker.access.Logins;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.wire.Login;
import dev.gyre.protocol.wire.LoginMessage;
import dev.gyre.protocol.wire.LoginMessage.Kind;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** The broker's part in a login on its own protocol. */
final class BrokerLogin implements Login {
  private final Logins logins;
  private final SSLSession session;
  private Logins.@Nullable Attempt scram;
  private @Nullable Caller caller;

  BrokerLogin(Logins logins, SSLSession session) {
    this.logins = logins;
    this.session = session;
  }

  @Override
  public LoginMessage answer(LoginMessage message) {
    if (scram == null && message.kind() == Kind.CERTIFICATE) {
      caller = logins.byCertificate(session);
      return new LoginMessage(Kind.ACCEPTED);
    }
    if (message.kind() != Kind.SCRAM) {
      // A refusal's text would otherwise reach the log, from a stranger.
      throw new GyreException(ErrorCode.LOGIN_FAILED, "Log in by SCRAM-SHA-256 or by certificate.");
    }
    scram = scram == null ? logins.scram() : scram;
    byte[] reply = scram.respond(message.bodyOf(Kind.SCRAM));
    caller = scram.caller().orElse(null);
    return new LoginMessage(caller == null ? Kind.SCRAM : Kind.ACCEPTED, reply);
  }

  @Override
  public boolean isComplete() {
    return caller != null;
  }

  @Override
  public LoginMessage lastWord(GyreException failure) {
    return LoginMessage.refusal(failure);
  }

  Caller caller() {
    return requireNonNull(caller);
  }

  /** Who the client claims to be, as a clause for the log. */
  String claim() {
    return scram == null ? "" : ", as " + scram;
  }
}
