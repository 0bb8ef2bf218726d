package dev.gyre.system.process;

import dev.gyre.system.process.History.End;
import dev.gyre.system.process.History.Entry;
import dev.gyre.system.process.History.Place;
import dev.gyre.system.process.History.Send;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Holds a finished {@link History} to Gyre's promises. */
final class HistoryChecker {
  enum Violation {
    NOTHING_RECORDED,
    FAILED_SEND,
    UNANSWERED_SEND,
    LOST_RECORD,
    DOUBLED_RECORD,
    INVENTED_RECORD,
    WRONG_RECEIPT,
    KEY_OUT_OF_ORDER,
    TWO_VALUES_AT_AN_OFFSET,
    SKIPPED_OFFSET,
    REPEATED_OFFSET,
    END_WENT_BACK,
    END_BEYOND_THE_LOG,
    UNEQUAL_REPLICAS
  }

  private final List<Send> sends;
  private final Map<Place, Entry> log = new HashMap<>();
  private final Map<Violation, String> found = new EnumMap<>(Violation.class);

  private HistoryChecker(List<Send> sends) {
    this.sends = sends;
  }

  /** The first case of each kind of violation. */
  static Map<Violation, String> check(History history) {
    var checker = new HistoryChecker(history.sends());
    checker.checkEvidence(history);
    checker.checkSends();
    history.readings().forEach(checker::checkAgainstSends);
    history.readings().forEach(checker::checkOrder);
    history.ends().forEach(checker::checkEnd);
    checker.checkReplicas(history.checksums());
    return checker.found;
  }

  /** Every other check passes when it is given nothing. */
  private void checkEvidence(History history) {
    List<Integer> counts =
        List.of(
            sends.size(),
            history.readings().size(),
            history.ends().size(),
            history.checksums().size());
    if (counts.contains(0)) {
      report(Violation.NOTHING_RECORDED, "Sends, readers, ends and directories: %s", counts);
    }
  }

  private void checkSends() {
    for (int number = 0; number < sends.size(); number++) {
      Send send = sends.get(number);
      if (send.failure() != null) {
        report(Violation.FAILED_SEND, "Send %d failed: %s", number, send.failure());
      } else if (send.receipt() == null) {
        report(Violation.UNANSWERED_SEND, "Send %d has no outcome", number);
      }
    }
  }

  private void checkAgainstSends(String reader, List<Entry> entries) {
    var seen = new BitSet();
    for (Entry entry : entries) {
      int number = entry.number();
      if (number < 0 || number >= sends.size() || !sends.get(number).key().equals(entry.key())) {
        report(Violation.INVENTED_RECORD, "%s has %s, which nobody sent", reader, entry);
        continue;
      }
      Place receipt = sends.get(number).receipt();
      if (seen.get(number)) {
        report(Violation.DOUBLED_RECORD, "%s has %s a second time", reader, entry);
      } else if (receipt != null && !receipt.equals(entry.place())) {
        report(Violation.WRONG_RECEIPT, "%s has %s, acknowledged at %s", reader, entry, receipt);
      }
      seen.set(number);
    }
    for (int number = 0; number < sends.size(); number++) {
      if (sends.get(number).receipt() != null && !seen.get(number)) {
        report(Violation.LOST_RECORD, "%s lacks number %d, %s", reader, number, sends.get(number));
      }
    }
  }

  private void checkOrder(String reader, List<Entry> entries) {
    var lastOfKey = new HashMap<String, Entry>();
    var nextOffsets = new HashMap<Integer, Long>();
    for (Entry entry : entries) {
      Entry last = lastOfKey.put(entry.key(), entry);
      if (last != null && last.number() > entry.number()) {
        report(Violation.KEY_OUT_OF_ORDER, "%s has %s after %s", reader, entry, last);
      }

      Place place = entry.place();
      long due = nextOffsets.getOrDefault(place.partition(), 0L);
      nextOffsets.put(place.partition(), place.offset() + 1);
      if (place.offset() != due) {
        Violation kind =
            place.offset() > due ? Violation.SKIPPED_OFFSET : Violation.REPEATED_OFFSET;
        report(kind, "%s has %s where offset %d was due", reader, entry, due);
      }

      Entry first = log.putIfAbsent(place, entry);
      if (first != null && !first.equals(entry)) {
        report(Violation.TWO_VALUES_AT_AN_OFFSET, "%s has %s, once %s", reader, entry, first);
      }
    }
  }

  private void checkEnd(End end) {
    if (end.offset() < end.floor()) {
      report(Violation.END_WENT_BACK, "%s", end);
    }
    if (end.offset() > 0 && !log.containsKey(new Place(end.partition(), end.offset() - 1))) {
      report(Violation.END_BEYOND_THE_LOG, "%s", end);
    }
  }

  /** Equal records are not enough: replicas also have to agree on batches, epochs and producers. */
  private void checkReplicas(Map<Integer, Map<Integer, Long>> checksums) {
    if (Set.copyOf(checksums.values()).size() > 1) {
      report(Violation.UNEQUAL_REPLICAS, "Checksums by replica and partition: %s", checksums);
    }
  }

  private void report(Violation kind, String format, Object... values) {
    found.computeIfAbsent(kind, unused -> format.formatted(values));
  }
}
