package dev.gyre.console.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.KeyOwner;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import dev.gyre.ring.KeyRange;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Broker 1 is first clockwise, and broker 3 is draining. */
class OwnerReasonTest {
  private static final MemberInfo FULL = first(true, false, 4);

  @Test
  void theFirstClockwiseNeedsNoReason() {
    assertThat(reason(FULL, 1, 1, 2)).isNull();
  }

  @Test
  void eachCauseIsToldApart() {
    assertThat(reason(FULL, -1, 1, 2)).contains("no leader");
    assertThat(reason(FULL, 2, 2, 1)).contains("leads its share").doesNotContain("stands in");
    assertThat(reason(FULL, 2, 1, 2)).contains("leads again once it is in sync");
    assertThat(reason(FULL, 2, 4, 2)).contains("Broker 2 stands in for broker 4");
    assertThat(reason(FULL, 3, 3, 2)).contains("Broker 3 is being drained");
    assertThat(reason(first(true, false, 0), 2, 2)).contains("has not been given its share");
    assertThat(reason(first(false, false, 0), 2, 1, 2)).endsWith("is down.");
    assertThat(reason(first(false, true, 0), 2, 2)).contains("heal-after");
  }

  private static MemberInfo first(boolean alive, boolean lost, int leaders) {
    return new MemberInfo(1, "", 1, 256, alive, lost, leaders, leaders, 4, 4);
  }

  private static String reason(MemberInfo first, int leader, Integer... replicas) {
    var draining = new MemberInfo(3, "", 1, 0, true, false, 1, 1, 0, 0);
    return OwnerReason.of(
        new KeyOwner(0, List.of(1, 2, 4), List.of(replicas), leader, KeyRange.whole(0)),
        new RingInfo(1, 256, List.of(first, draining), List.of(), 0, 0),
        false);
  }
}
