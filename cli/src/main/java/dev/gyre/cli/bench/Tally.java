package dev.gyre.cli.bench;

import dev.gyre.cli.shell.CommandException;
import java.time.Duration;

/** The count and checksum of some records, whatever their order. Owned by one thread. */
final class Tally implements Driver.Sink {
  private long count;
  private long checksum;

  @Override
  public void accept(byte[] key, byte[] value) {
    add(Checksum.ofRecord(Checksum.ofBytes(key), Checksum.ofBytes(value)));
  }

  void add(long recordChecksum) {
    count++;
    checksum += recordChecksum;
  }

  long count() {
    return count;
  }

  /** Polls once into a sink that feeds this tally, and fails if the receiver stays silent. */
  void awaitMore(Driver.Receiver receiver, Driver.Sink sink, long expected, Duration patience) {
    long before = count;
    long start = System.nanoTime();
    do {
      receiver.poll(patience, sink);
    } while (count == before && System.nanoTime() - start < patience.toNanos());
    if (count == before) {
      throw new CommandException(
          "%d of %d records were received, and no more for %d s."
              .formatted(count, expected, patience.toSeconds()));
    }
  }

  void checkMatches(Tally sent) {
    if (count != sent.count || checksum != sent.checksum) {
      throw new CommandException(
          "Sent %d records with checksum %016x, and received %d with checksum %016x."
              .formatted(sent.count, sent.checksum, count, checksum));
    }
  }
}
