package dev.gyre.system.process;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the clients of one topic did and saw, for {@link HistoryChecker}. Any thread may add. */
final class History {
  record Place(int partition, long offset) {
    @Override
    public String toString() {
      return "offset " + offset + " of partition " + partition;
    }
  }

  /** A send has a receipt, a failure, or neither while it is unanswered. */
  record Send(String key, Place receipt, String failure) {}

  /** A record as a reader found it. Its value is the number of its send. */
  record Entry(Place place, String key, int number) {}

  /**
   * A broker's answer about a partition's end.
   *
   * @param floor how far the partition was known to be committed when the question was put
   */
  record End(int broker, int partition, long offset, long floor) {}

  private final List<Send> sends = new ArrayList<>();
  private final Map<String, List<Entry>> readings = new LinkedHashMap<>();
  private final List<End> ends = new ArrayList<>();
  private final Map<Integer, Map<Integer, Long>> checksums = new LinkedHashMap<>();
  private final Map<Integer, Long> committed = new HashMap<>();

  /** Returns the send's number. One thread's sends have rising numbers. */
  synchronized int sending(String key) {
    sends.add(new Send(key, null, null));
    return sends.size() - 1;
  }

  synchronized void acknowledged(int number, Place receipt) {
    sends.set(number, new Send(sends.get(number).key(), receipt, null));
    committed.merge(receipt.partition(), receipt.offset() + 1, Math::max);
  }

  synchronized void failed(int number, String failure) {
    sends.set(number, new Send(sends.get(number).key(), null, failure));
  }

  /** Notes what a reader found next. By the end, each reader has to have read the whole topic. */
  synchronized void read(String reader, List<Entry> entries) {
    readings.computeIfAbsent(reader, unused -> new ArrayList<>()).addAll(entries);
    entries.forEach(e -> committed.merge(e.place().partition(), e.place().offset() + 1, Math::max));
  }

  /** By partition, the furthest end that a receipt, a record or a broker has vouched for. */
  synchronized Map<Integer, Long> committed() {
    return Map.copyOf(committed);
  }

  /** Notes a broker's answer, with what {@link #committed} said before the broker was asked. */
  synchronized void observedEnd(int broker, int partition, long end, Map<Integer, Long> before) {
    ends.add(new End(broker, partition, end, before.getOrDefault(partition, 0L)));
    committed.merge(partition, end, Math::max);
  }

  /** Notes, by partition, a checksum of all the batches of the replica with this rank. */
  synchronized void stored(int rank, Map<Integer, Long> checksumOfPartition) {
    checksums.put(rank, checksumOfPartition);
  }

  synchronized int sendCount() {
    return sends.size();
  }

  synchronized List<Send> sends() {
    return List.copyOf(sends);
  }

  synchronized Map<String, List<Entry>> readings() {
    var copy = new LinkedHashMap<String, List<Entry>>();
    readings.forEach((reader, entries) -> copy.put(reader, List.copyOf(entries)));
    return copy;
  }

  synchronized List<End> ends() {
    return List.copyOf(ends);
  }

  synchronized Map<Integer, Map<Integer, Long>> checksums() {
    return new LinkedHashMap<>(checksums);
  }
}
