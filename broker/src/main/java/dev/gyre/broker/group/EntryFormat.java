package dev.gyre.broker.group;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.disk.Content;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.OffsetRange;
import dev.gyre.protocol.message.PartitionRef;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Entries as records. One that forgets its thing has no value, so that compaction removes both.
 *
 * <pre>
 * key    int8 kind, string group, and then
 *          1  place         uuid topic, int32 partition
 *          2  enrolment     uuid member
 *          3  subscription  string
 *          4  gathering
 * value  int8 format, and then
 *          1  int64 offset, list of (int64, int64) finished, int32 leader epoch, string note,
 *             int8 whether it is owned, [uuid owner, int64 epoch]
 *          2  string name, list of string topics, int32 session millis, int32 release millis
 *          3  nothing
 *          4  see {@link GenerationFormat}
 * </pre>
 */
final class EntryFormat {
  private static final int FORMAT = 1;
  private static final int PLACE = 1;
  private static final int ENROLMENT = 2;
  private static final int SUBSCRIPTION = 3;
  private static final int GATHERING = 4;

  private EntryFormat() {}

  static byte[] key(Entry entry) {
    return Content.toBytes(
        out -> {
          if (entry instanceof Entry.Place place) {
            begin(out, PLACE, entry);
            writeUuid(out, place.partition().topicId());
            out.writeInt(place.partition().partition());
          } else if (entry instanceof Entry.Enrolment enrolment) {
            begin(out, ENROLMENT, entry);
            writeUuid(out, enrolment.member());
          } else if (entry instanceof Entry.Gathering) {
            begin(out, GATHERING, entry);
          } else {
            begin(out, SUBSCRIPTION, entry);
            out.writeUTF(((Entry.Subscription) entry).text());
          }
        });
  }

  static byte @Nullable [] value(Entry entry) {
    return entry.weight() == 0
        ? null
        : Content.toBytes(
            out -> {
              out.writeByte(FORMAT);
              if (entry instanceof Entry.Place place) {
                write(out, place);
              } else if (entry instanceof Entry.Enrolment enrolment) {
                write(out, requireNonNull(enrolment.profile()));
              } else if (entry instanceof Entry.Gathering gathering) {
                GenerationFormat.write(out, gathering.generation());
              }
            });
  }

  static Entry read(byte[] keyBytes, byte @Nullable [] valueBytes) throws IOException {
    var key = new DataInputStream(new ByteArrayInputStream(keyBytes));
    DataInput value =
        valueBytes == null ? null : new DataInputStream(new ByteArrayInputStream(valueBytes));
    int format = value == null ? FORMAT : value.readByte();
    if (format != FORMAT) {
      throw new IOException("A record has format " + format + ", and this version reads " + FORMAT);
    }
    int kind = key.readByte();
    String group = key.readUTF();
    return switch (kind) {
      case PLACE -> readPlace(group, new PartitionRef(readUuid(key), key.readInt()), value);
      case ENROLMENT ->
          new Entry.Enrolment(group, readUuid(key), value == null ? null : readProfile(value));
      case SUBSCRIPTION -> new Entry.Subscription(group, key.readUTF(), value != null);
      case GATHERING ->
          new Entry.Gathering(
              group, value == null ? Generation.NONE : GenerationFormat.read(value));
      default -> throw new IOException("A record is of the unknown kind " + kind);
    };
  }

  private static void begin(DataOutput out, int kind, Entry entry) throws IOException {
    out.writeByte(kind);
    out.writeUTF(entry.group());
  }

  private static void write(DataOutput out, Entry.Place place) throws IOException {
    Bookmark bookmark = requireNonNull(place.bookmark());
    out.writeLong(bookmark.offset());
    out.writeInt(bookmark.finished().size());
    for (OffsetRange range : bookmark.finished()) {
      out.writeLong(range.from());
      out.writeLong(range.to());
    }
    out.writeInt(place.remark().leaderEpoch());
    out.writeUTF(place.remark().note());
    out.writeBoolean(place.owner() != null);
    if (place.owner() != null) {
      writeUuid(out, place.owner());
      out.writeLong(place.epoch());
    }
  }

  private static Entry readPlace(String group, PartitionRef partition, @Nullable DataInput in)
      throws IOException {
    if (in == null) {
      return Entry.Place.unset(group, partition);
    }
    long offset = in.readLong();
    var finished = new ArrayList<OffsetRange>();
    for (int i = in.readInt(); i > 0; i--) {
      finished.add(new OffsetRange(in.readLong(), in.readLong()));
    }
    Entry.Place place =
        Entry.Place.unset(group, partition)
            .at(
                new Bookmark(offset, List.copyOf(finished)),
                new Entry.Remark(in.readInt(), in.readUTF()));
    return in.readBoolean() ? place.ownedBy(readUuid(in), in.readLong()) : place;
  }

  private static void write(DataOutput out, JoinGroup.Profile profile) throws IOException {
    out.writeUTF(profile.name());
    out.writeInt(profile.topics().size());
    for (String topic : profile.topics()) {
      out.writeUTF(topic);
    }
    out.writeInt(profile.sessionMillis());
    out.writeInt(profile.releaseMillis());
  }

  private static JoinGroup.Profile readProfile(DataInput in) throws IOException {
    String name = in.readUTF();
    var topics = new ArrayList<String>();
    for (int i = in.readInt(); i > 0; i--) {
      topics.add(in.readUTF().intern());
    }
    return new JoinGroup.Profile(name, List.copyOf(topics), in.readInt(), in.readInt());
  }

  private static void writeUuid(DataOutput out, UUID id) throws IOException {
    out.writeLong(id.getMostSignificantBits());
    out.writeLong(id.getLeastSignificantBits());
  }

  private static UUID readUuid(DataInput in) throws IOException {
    return new UUID(in.readLong(), in.readLong());
  }
}
