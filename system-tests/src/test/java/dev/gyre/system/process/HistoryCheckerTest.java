package dev.gyre.system.process;

import static dev.gyre.system.process.HistoryChecker.Violation.DOUBLED_RECORD;
import static dev.gyre.system.process.HistoryChecker.Violation.END_BEYOND_THE_LOG;
import static dev.gyre.system.process.HistoryChecker.Violation.END_WENT_BACK;
import static dev.gyre.system.process.HistoryChecker.Violation.FAILED_SEND;
import static dev.gyre.system.process.HistoryChecker.Violation.INVENTED_RECORD;
import static dev.gyre.system.process.HistoryChecker.Violation.KEY_OUT_OF_ORDER;
import static dev.gyre.system.process.HistoryChecker.Violation.LOST_RECORD;
import static dev.gyre.system.process.HistoryChecker.Violation.NOTHING_RECORDED;
import static dev.gyre.system.process.HistoryChecker.Violation.REPEATED_OFFSET;
import static dev.gyre.system.process.HistoryChecker.Violation.SKIPPED_OFFSET;
import static dev.gyre.system.process.HistoryChecker.Violation.TWO_VALUES_AT_AN_OFFSET;
import static dev.gyre.system.process.HistoryChecker.Violation.UNANSWERED_SEND;
import static dev.gyre.system.process.HistoryChecker.Violation.UNEQUAL_REPLICAS;
import static dev.gyre.system.process.HistoryChecker.Violation.WRONG_RECEIPT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.system.process.History.Entry;
import dev.gyre.system.process.History.Place;
import dev.gyre.system.process.HistoryChecker.Violation;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test spoils a sound history in one way. */
class HistoryCheckerTest {
  private final History history = new History();
  private Entry first;
  private Entry second;

  @BeforeEach
  void recordASoundHistory() {
    first = acknowledged("a", 0);
    second = acknowledged("b", 1);
    history.read("tail", List.of(first, second));
    history.observedEnd(1, 0, 2, history.committed());
    history.stored(1, Map.of(0, 77L));
    history.stored(2, Map.of(0, 77L));
  }

  @Test
  void aSoundHistoryPasses() {
    history.read("another", List.of(first, second));
    assertFinds();
  }

  @Test
  void anEmptyHistoryProvesNothing() {
    assertThat(HistoryChecker.check(new History())).containsOnlyKeys(NOTHING_RECORDED);
  }

  @Test
  void findsAFailedSend() {
    history.failed(history.sending("a"), "Timed out.");
    assertFinds(FAILED_SEND);
  }

  @Test
  void findsASendWithoutAnOutcome() {
    history.sending("a");
    assertFinds(UNANSWERED_SEND);
  }

  @Test
  void findsAnAcknowledgedRecordThatWasNeverRead() {
    acknowledged("a", 2);
    assertFinds(LOST_RECORD);
  }

  @Test
  void findsAReplicaThatHoldsNothing() {
    history.read("replica", List.of());
    assertFinds(LOST_RECORD);
  }

  @Test
  void findsARetryThatWasStoredTwice() {
    history.read("tail", List.of(moved(second, 2)));
    assertFinds(DOUBLED_RECORD);
  }

  @Test
  void findsARecordThatNobodySent() {
    history.read("tail", List.of(new Entry(new Place(0, 2), "a", 2)));
    assertFinds(INVENTED_RECORD);
  }

  @Test
  void findsARecordUnderAnotherKey() {
    history.read("tail", List.of(new Entry(new Place(0, 2), "c", second.number())));
    assertFinds(INVENTED_RECORD);
  }

  @Test
  void findsAReceiptThatNamesAnotherOffset() {
    history.read("tail", List.of(moved(acknowledged("a", 5), 2)));
    assertFinds(WRONG_RECEIPT);
  }

  @Test
  void findsAKeyOutOfOrder() {
    Entry earlier = acknowledged("a", 3);
    Entry later = acknowledged("a", 2);
    history.read("tail", List.of(later, earlier));
    assertFinds(KEY_OUT_OF_ORDER);
  }

  @Test
  void findsAnOffsetThatShowedTwoValues() {
    history.read("another", List.of(moved(second, 0), moved(first, 1)));
    assertFinds(TWO_VALUES_AT_AN_OFFSET, WRONG_RECEIPT);
  }

  @Test
  void findsAGap() {
    history.read("tail", List.of(acknowledged("a", 3)));
    assertFinds(SKIPPED_OFFSET);
  }

  @Test
  void findsARepeat() {
    history.read("tail", List.of(second));
    assertFinds(REPEATED_OFFSET, DOUBLED_RECORD);
  }

  @Test
  void findsAnEndBelowAnEarlierOne() {
    history.observedEnd(1, 0, 3, history.committed());
    history.observedEnd(2, 0, 2, history.committed());
    history.read("tail", List.of(acknowledged("a", 2)));
    assertFinds(END_WENT_BACK);
  }

  @Test
  void findsAnEndBelowAnEarlierReceipt() {
    Entry third = acknowledged("a", 2);
    history.observedEnd(1, 0, 2, history.committed());
    history.read("tail", List.of(third));
    assertFinds(END_WENT_BACK);
  }

  @Test
  void aSlowAnswerMayBeOvertaken() {
    Map<Integer, Long> beforeAsking = history.committed();
    history.read("tail", List.of(acknowledged("a", 2)));
    history.observedEnd(1, 0, 2, beforeAsking);
    assertFinds();
  }

  @Test
  void findsAnEndThatCountedUncommittedRecords() {
    history.observedEnd(1, 0, 3, history.committed());
    assertFinds(END_BEYOND_THE_LOG);
  }

  @Test
  void findsReplicasWhoseBatchesDiffer() {
    history.stored(3, Map.of(0, 78L));
    assertFinds(UNEQUAL_REPLICAS);
  }

  private Entry acknowledged(String key, long offset) {
    var entry = new Entry(new Place(0, offset), key, history.sending(key));
    history.acknowledged(entry.number(), entry.place());
    return entry;
  }

  private static Entry moved(Entry entry, long offset) {
    return new Entry(new Place(0, offset), entry.key(), entry.number());
  }

  private void assertFinds(Violation... violations) {
    assertThat(HistoryChecker.check(history).keySet()).containsExactlyInAnyOrder(violations);
  }
}
