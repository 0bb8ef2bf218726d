package dev.gyre.broker.access;

import static dev.gyre.protocol.message.Right.READ;
import static dev.gyre.protocol.message.Right.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.cluster.UserEdit;
import dev.gyre.broker.settings.SecuritySettings;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Acl;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.UserChange;
import dev.gyre.protocol.message.UserInfo;
import dev.gyre.protocol.security.ScramVerifier;
import dev.gyre.protocol.security.Secret;
import dev.gyre.zookeeper.UserNode;
import java.util.List;
import org.junit.jupiter.api.Test;

class UserRulesTest {
  private static final UserChange CREATE = new UserChange.SetLogin("ann", "", true);
  private static final List<Acl> ORDERS = Resource.topic("orders").acls(READ, WRITE);

  private final UserNode ann = apply(CREATE, null);

  @Test
  void aChangeWhoseReplyWasLostRecognisesItsOwnWork() {
    UserNode granted = apply(new UserChange.SetAcls("ann", ORDERS, true), ann);
    assertRepeatable(CREATE, null);
    assertRepeatable(new UserChange.SetLogin("ann", "", false), ann);
    assertRepeatable(new UserChange.SetAcls("ann", ORDERS, true), ann);
    assertRepeatable(new UserChange.SetAcls("ann", ORDERS, false), granted);
    assertRepeatable(new UserChange.SetQuotas("ann", 2048, 0), ann);
    assertRepeatable(new UserChange.Delete("ann"), ann);
  }

  @Test
  void aNewPasswordVoidsLoginsAndKeepsRightsAndQuotas() {
    UserNode before =
        apply(
            new UserChange.SetQuotas("ann", 0, 4096),
            apply(new UserChange.SetAcls("ann", ORDERS, true), ann));
    String verifier = ScramVerifier.of(Secret.of("new", "a test")).encode();
    UserNode after = apply(new UserChange.SetLogin("ann", verifier, false), before);
    assertThat(before.credential()).isEqualTo(ann.credential()).isNotEqualTo(after.credential());
    assertThat(Grants.aclsOf(after)).isEqualTo(ORDERS);
    assertThat(List.of(after.produceRate(), after.consumeRate()))
        .containsExactly(UserInfo.UNLIMITED, 4096L);
    assertThat(after.toString()).doesNotContain(verifier);
  }

  @Test
  void aSlipDoesNotPassForAChange() {
    assertRefused(CREATE, ann, "exists already");
    assertRefused(new UserChange.Delete("ann"), null, "There is no user");
    assertRefused(new UserChange.SetAcls("ann", ORDERS, true), null, "There is no user");
    assertRefused(new UserChange.SetAcls("ann", ORDERS, false), ann, "nothing was revoked");
    assertRefused(new UserChange.SetLogin("ann", "a password", false), ann, "A verifier is");
    assertRefused(new UserChange.SetQuotas("ann", 1023, 0), ann, "1024 bytes");
    assertRefused(new UserChange.SetQuotas("ann", 0, -1), ann, "1024 bytes");
    assertRefused(grant(Resource.topic("orders*")), ann, "--topic-prefix");
    assertRefused(grant(Resource.topic("")), ann, "No topic's name");
    assertRefused(grant(Resource.topic(Groups.TOPIC)), ann, "takes no ACLs");
    assertRefused(grant(Resource.group("")), ann, "printable");
    assertRefused(grant(Resource.groupPrefix("g".repeat(256))), ann, "printable");
    assertRefused(grant(Resource.CLUSTER), ann, "read and admin");
  }

  @Test
  void namesThatAreTakenOrAreNoNodesNameAreRefused() {
    for (String name :
        List.of("admin", SecuritySettings.BROKER_USER, "", "..", "a/b", "a\n", "a".repeat(129))) {
      assertThatThrownBy(() -> UserRules.editFor(new UserChange.SetLogin(name, "", true)))
          .isInstanceOf(GyreException.class);
    }
  }

  @Test
  void aclsAreLimitedAndOneThatIsHeldDoesNotCountTwice() {
    UserNode full = ann;
    for (int i = 0; i < UserRules.MAX_ACLS; i++) {
      full = apply(grant(Resource.topic("t" + i)), full);
    }
    assertThat(apply(grant(Resource.topic("t0")), full)).isEqualTo(full);
    assertRefused(grant(Resource.topic("more")), full, "the limit is 200");
  }

  @Test
  void aRightFromALaterVersionGrantsNothingAndIsKept() {
    var later = new UserNode.Grant("AUDIT", "TOPIC", "orders");
    UserNode user = apply(grant(Resource.topic("t")), ann.withGrants(List.of(later)));
    assertThat(user.grants()).contains(later);
    assertThat(Grants.aclsOf(user)).isEqualTo(Resource.topic("t").acls(WRITE));
  }

  private static UserChange grant(Resource resource) {
    return new UserChange.SetAcls("ann", resource.acls(WRITE), true);
  }

  private static UserNode apply(UserChange change, UserNode current) {
    return UserRules.editFor(change).apply(current, false);
  }

  private static void assertRepeatable(UserChange change, UserNode before) {
    UserEdit edit = UserRules.editFor(change);
    UserNode after = edit.apply(before, false);
    assertThat(after).isNotEqualTo(before);
    assertThat(edit.apply(after, true)).isEqualTo(after);
  }

  private static void assertRefused(UserChange change, UserNode current, String reason) {
    assertThatThrownBy(() -> apply(change, current))
        .isInstanceOf(GyreException.class)
        .hasMessageContaining(reason);
  }
}
