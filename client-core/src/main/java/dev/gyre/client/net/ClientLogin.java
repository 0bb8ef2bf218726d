package dev.gyre.client.net;

import dev.gyre.protocol.security.ScramClient;
import dev.gyre.protocol.wire.Login;
import dev.gyre.protocol.wire.LoginMessage;
import dev.gyre.protocol.wire.LoginMessage.Kind;
import org.jspecify.annotations.Nullable;

/** A client's part in a login: by SCRAM if it has a password, or else by its certificate. */
final class ClientLogin implements Login {
  private final ScramClient.@Nullable Exchange scram;
  private boolean proved;
  private boolean complete;

  ClientLogin(@Nullable ScramClient user) {
    scram = user == null ? null : user.begin();
  }

  @Override
  public LoginMessage begin() {
    return scram == null
        ? new LoginMessage(Kind.CERTIFICATE)
        : new LoginMessage(Kind.SCRAM, scram.first());
  }

  @Override
  public @Nullable LoginMessage answer(LoginMessage message) {
    if (scram != null && !proved) {
      proved = true;
      return new LoginMessage(Kind.SCRAM, scram.prove(message.bodyOf(Kind.SCRAM)));
    }
    byte[] signature = message.bodyOf(Kind.ACCEPTED);
    if (scram != null) {
      scram.verify(signature);
    }
    complete = true;
    return null;
  }

  @Override
  public boolean isComplete() {
    return complete;
  }
}
