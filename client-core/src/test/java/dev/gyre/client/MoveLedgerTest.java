package dev.gyre.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.RebalancePlan.Shortage;
import dev.gyre.client.net.CopyLookup.Holdings;
import dev.gyre.protocol.message.MoveInfo;
import dev.gyre.protocol.message.PartitionRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class MoveLedgerTest {
  private static final UUID TOPIC = new UUID(0, 1);

  @Test
  void aCopyIsFromTheBrokerThatLeavesOrElseFromTheLeader() {
    var ledger =
        new MoveLedger(
            List.of(change(0, List.of(1, 2), List.of(1, 3, 4), true)),
            Map.of(1, holds(0, 100), 3, holds(999, 40), 4, holds(999, 103)));

    assertThat(ledger.moves())
        .containsExactly(new Move("t", 0, 2, 3, 100, 40, ""), new Move("t", 0, 1, 4, 100, 100, ""));
    assertThat(ledger.adjustments()).isEmpty();
  }

  @Test
  void aChangeWithoutACopyIsAnAdjustmentAndNeedsNoSizes() {
    List<MoveInfo> changes = List.of(change(0, List.of(1, 2, 3), List.of(2, 1), true));
    var ledger = new MoveLedger(changes, Map.of());

    assertThat(MoveLedger.questions(changes)).isEmpty();
    assertThat(ledger.moves()).isEmpty();
    assertThat(ledger.adjustments())
        .containsExactly(new Adjustment("t", 0, List.of(1, 2, 3), List.of(2, 1), ""));
  }

  @Test
  void silentBrokersLeaveSizesUnknownAndLackNoRoom() {
    List<MoveInfo> changes = List.of(toBroker2(0, true));

    assertThat(new MoveLedger(changes, Map.of(1, holds(0, 100))).moves())
        .containsExactly(new Move("t", 0, 1, 2, 100, Move.UNKNOWN, ""));
    assertThat(new MoveLedger(changes, Map.of(2, holds(5, 30))).moves())
        .containsExactly(new Move("t", 0, 1, 2, Move.UNKNOWN, 30, ""));
  }

  @Test
  void onlyWhatIsLeftHasToFit() {
    var ledger =
        new MoveLedger(
            List.of(toBroker2(0, true), toBroker2(1, true)),
            Map.of(1, holds(0, 100, 100), 2, holds(50, 50, 49)));

    assertThat(ledger.moves().get(0).problem()).isEmpty();
    assertThat(ledger.moves().get(1).problem()).contains("Broker 2 lacks disk room", "--cancel");
    assertThat(ledger.shortages()).containsExactly(new Shortage(2, 101, 50));
  }

  @Test
  void aSmallCopyIsBlockedBehindStartedOnesThatDoNotFit() {
    List<MoveInfo> changes = List.of(toBroker2(0, true), toBroker2(1, false));

    assertThat(new MoveLedger(changes, Map.of(1, holds(0, 100, 1), 2, holds(50, 0, 0))).moves())
        .allSatisfy(move -> assertThat(move.problem()).contains("lacks disk room"));
    assertThat(new MoveLedger(changes, Map.of(1, holds(0, 50, 1), 2, holds(50, 0, 0))).moves())
        .allSatisfy(move -> assertThat(move.problem()).isEmpty());
  }

  private static MoveInfo toBroker2(int partition, boolean started) {
    return change(partition, List.of(1), List.of(2), started);
  }

  private static MoveInfo change(int index, List<Integer> from, List<Integer> to, boolean started) {
    return new MoveInfo("t", new PartitionRef(TOPIC, index), from, to, 1, from, started, "");
  }

  private static Holdings holds(long spare, long... sizes) {
    var bytes = new HashMap<PartitionRef, Long>();
    for (int i = 0; i < sizes.length; i++) {
      bytes.put(new PartitionRef(TOPIC, i), sizes[i]);
    }
    return new Holdings(bytes, spare);
  }
}
