package dev.gyre.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Share;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class MembershipTest {
  private static final UUID ME = new UUID(0, 1);
  private static final Claim FIRST = claim(0, 1);
  private static final Claim SECOND = claim(1, 2);
  private static final JoinGroup.Profile PROFILE = new JoinGroup.Profile("me", List.of(), 1, 1);

  private final Membership membership = new Membership("g", ME, Duration.ofNanos(100), 0);

  @Test
  void aJoinIsAReturnOnceOneHasBeenAnswered() {
    assertThat(membership.nextJoin(PROFILE, List.of()).isReturn()).isFalse();
    assertThat(membership.nextJoin(PROFILE, List.of()).isReturn()).isFalse();
    membership.onAnswered(0);
    assertThat(membership.nextJoin(PROFILE, List.of()))
        .extracting(JoinGroup::attempt, JoinGroup::isReturn)
        .containsExactly(3, true);
  }

  @Test
  void theLeaseRunsFromTheSendingOfTheLatestAnsweredRequest() {
    assertThat(membership.doubtNanos(0)).isNotNegative();
    membership.onAnswered(50);
    membership.onAnswered(10);
    assertThat(membership.doubtNanos(149)).isNegative();
    assertThat(membership.doubtNanos(150)).isNotNegative();
  }

  @Test
  void oldSharesAndThoseOfOtherMembersAreIgnored() {
    membership.onShare(share(ME, 5, List.of(FIRST), List.of()));
    assertThat(membership.onShare(share(ME, 4, List.of(SECOND), List.of()))).isTrue();
    assertThat(membership.onShare(share(new UUID(0, 2), 6, List.of(SECOND), List.of()))).isTrue();
    assertThat(membership.kept()).containsOnlyKeys(FIRST);
  }

  @Test
  void aReleasedClaimIsNotTakenBackThoughItsPartitionMayBe() {
    membership.onShare(share(ME, 1, List.of(), List.of(FIRST)));
    membership.onReleased(List.of(FIRST));
    membership.onShare(share(ME, 2, List.of(FIRST), List.of()));
    assertThat(membership.kept()).isEmpty();
    assertThat(membership.revoked()).isEmpty();
    assertThat(membership.onShare(share(ME, 3, List.of(claim(0, 9)), List.of()))).isTrue();
    assertThat(membership.kept()).containsOnlyKeys(claim(0, 9));
  }

  @Test
  void aClaimThatVanishesShowsAnEviction() {
    membership.onShare(share(ME, 1, List.of(FIRST), List.of()));
    assertThat(membership.onShare(share(ME, 2, List.of(SECOND), List.of()))).isFalse();
  }

  static Claim claim(int partition, long epoch) {
    return new Claim(new PartitionRef(new UUID(7, 7), partition), epoch);
  }

  private static Share share(UUID member, long version, List<Claim> kept, List<Claim> revoked) {
    return new Share(member, version, List.of(new Share.Topic("t", kept, revoked)));
  }
}
