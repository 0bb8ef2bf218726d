package dev.gyre.kafka.records;

import dev.gyre.protocol.Limits;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import java.util.HashMap;
import java.util.Map;

/**
 * Where each producer's unacknowledged batches begin, in each partition, on one connection.
 *
 * <p>A partition forgets an idle producer, which goes on counting. Its next batch then looks just
 * like one whose predecessor was refused, and which must not overtake that. Only the connection can
 * tell the two apart.
 */
final class Backlogs {
  /** No producer is forgotten within this time. The other half allows for clocks that disagree. */
  static final long RECENT_MILLIS = Limits.PRODUCER_EXPIRY.toMillis() / 2;

  static final int MAX_BACKLOGS = 2 * Limits.MAX_PARTS_PER_REQUEST;

  private final Map<Key, Backlog> backlogs = new HashMap<>();

  /** Until then, any batch may be following one that was not noted. */
  private long doubtUntilMillis;

  private record Key(PartitionRef partition, long producer) {}

  /**
   * One that is not recent was settled on another connection, or its head would have come again.
   */
  private static final class Backlog {
    final short epoch;
    final int headSequence;
    final long sentMillis;
    boolean interrupted;

    Backlog(RecordBatch head, long nowMillis) {
      epoch = head.producerEpoch();
      headSequence = head.baseSequence();
      sentMillis = nowMillis;
    }

    boolean precedes(RecordBatch batch, long nowMillis) {
      // Sequences wrap at 31 bits.
      return epoch == batch.producerEpoch()
          && (batch.baseSequence() - headSequence) << 1 > 0
          && nowMillis - sentMillis < RECENT_MILLIS;
    }
  }

  /** A batch's place in its backlog. */
  final class Place {
    private final Key key;
    private final Backlog backlog;
    private final boolean isHead;
    private final boolean mayResume;

    private Place(Key key, Backlog backlog, boolean isHead, boolean mayResume) {
      this.key = key;
      this.backlog = backlog;
      this.isHead = isHead;
      this.mayResume = mayResume;
    }

    /** Whether its producer may have been forgotten, and can safely start again at this batch. */
    boolean mayResume() {
      return mayResume;
    }

    /** Whether a batch before it has been refused, and will be sent again. */
    boolean awaitsRetry() {
      return !isHead && backlog.interrupted;
    }

    /** The partition knows the producer now, and checks what follows by itself. */
    void onStored() {
      backlogs.remove(key);
    }

    void onPassingRefusal() {
      backlog.interrupted = true;
    }
  }

  /** Notes a producer's batch as it arrives. */
  Place add(PartitionRef partition, RecordBatch batch, long nowMillis) {
    var key = new Key(partition, batch.producerId());
    Backlog known = backlogs.get(key);
    if (known != null && known.precedes(batch, nowMillis)) {
      return new Place(key, known, false, false);
    }
    if (known == null && backlogs.size() == MAX_BACKLOGS) {
      backlogs.clear();
      doubt(nowMillis);
    }
    var begun = new Backlog(batch, nowMillis);
    backlogs.put(key, begun);
    // An old batch may be the retry of one that was stored, and then forgotten with its producer.
    boolean mayResume =
        nowMillis >= doubtUntilMillis
            && ProducerIds.isOlder(batch.producerId(), RECENT_MILLIS, nowMillis)
            && batch.maxTimestamp() > nowMillis - RECENT_MILLIS;
    return new Place(key, begun, true, mayResume);
  }

  /** Notes that a batch has been refused whose partition or producer cannot be told. */
  void doubt(long nowMillis) {
    doubtUntilMillis = nowMillis + RECENT_MILLIS;
  }
}
