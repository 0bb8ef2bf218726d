package dev.gyre.broker.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.group.Contact;
import dev.gyre.broker.settings.SecuritySettings;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.FieldWriter;
import dev.gyre.protocol.message.GroupRequest;
import dev.gyre.protocol.security.TlsFiles;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.UserNode;
import dev.gyre.zookeeper.Users;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class AccountsTest {
  private static final UserNode ANN =
      new UserNode("ann", UUID.randomUUID(), null, List.of(), Quota.NO_LIMIT, Quota.NO_LIMIT);

  private final Accounts accounts =
      new Accounts(
          new SecuritySettings(
              Optional.of(new TlsFiles(null, null, null)),
              Optional.empty(),
              Optional.empty(),
              Duration.ZERO,
              false));
  private final Access access =
      new Access(accounts, new Unguarded(1, null, null, null, null, null, null, null, null));
  private final List<GyreException> dismissals = new ArrayList<>();

  @Test
  void aLoginThatAChangeOvertookIsVoid() {
    store(ANN);
    Caller loggingIn = access.account("ann").orElseThrow().caller();
    store(ANN.withLogin(UUID.randomUUID(), null));
    Services services = access.open(loggingIn, dismissals::add);
    assertThat(dismissals).extracting(GyreException::code).containsExactly(ErrorCode.LOGIN_FAILED);
    assertThatThrownBy(services::rights).hasMessageContaining("password has been changed");
  }

  @Test
  void onlyAnOpenConnectionOfADeletedUserIsDismissed() {
    store(ANN);
    Caller ann = access.certified("ann").orElseThrow();
    access.open(ann, dismissals::add);
    access.open(ann, dismissals::add).close();
    access.open(Caller.BROKER, dismissals::add);
    store(ANN.withRates(2048, 2048));
    assertThat(dismissals).isEmpty();
    accounts.apply(Users.NONE);
    assertThat(dismissals).singleElement().asString().contains("has been deleted");
  }

  @Test
  void whoeverHasNotLoggedInMayDoNothing() {
    assertThatThrownBy(access.servicesFor(Caller.ANYONE)::rights).hasMessageContaining("logged in");
  }

  @Test
  void aKindOfGroupRequestThatHasNoRuleIsRefused() {
    record Later(String group) implements GroupRequest {
      @Override
      public void write(FieldWriter out) {}
    }
    store(ANN.withGrants(Rights.OF_ADMIN.stream().map(Grants::of).toList()));
    Services services = access.servicesFor(access.certified("ann").orElseThrow());
    assertThatThrownBy(services.groups().answer(Contact.NOBODY, new Later("g"))::join)
        .hasMessageContaining("No right allows Later");
  }

  @Test
  void aDamagedVerifierAndAStoredAdminLetNobodyIn() {
    store(ANN.withLogin(ANN.credential(), "damaged"));
    assertThat(access.account("ann").orElseThrow().verifier()).isNull();
    store(new UserNode(Accounts.ADMIN, Caller.FIXED, null, List.of(), 2048, 2048));
    assertThat(access.account(Accounts.ADMIN)).isEmpty();
  }

  private void store(UserNode user) {
    accounts.apply(new Users(null, Map.of(user.name(), new Stored<>(user, 0))));
  }
}
