package dev.gyre.broker.group;

import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.PartitionRef;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Decodes the groups' log, for tests outside this package. */
public final class GroupRecords {
  private GroupRecords() {}

  /** One record's news. */
  public sealed interface Change {}

  /** The owner is null if there is none. */
  public record Placed(PartitionRef partition, Bookmark bookmark, UUID owner, long epoch)
      implements Change {}

  /** A member has joined, or is gone. */
  public record Enrolled(UUID member, boolean stays) implements Change {}

  /** Leaves subscriptions out. */
  public static List<Change> of(RecordBatch batch) {
    var changes = new ArrayList<Change>();
    var records = new RecordCursor();
    try {
      for (records.open(batch); records.next(); ) {
        Entry entry = EntryFormat.read(records.key(), records.value());
        if (entry instanceof Entry.Place place) {
          changes.add(
              new Placed(place.partition(), place.bookmark(), place.owner(), place.epoch()));
        } else if (entry instanceof Entry.Enrolment enrolment) {
          changes.add(new Enrolled(enrolment.member(), enrolment.profile() != null));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return changes;
  }
}
