package dev.gyre.broker.group;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.PartitionRef;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One change to a group, and one record in its log. It replaces any earlier entry about the same
 * thing.
 */
sealed interface Entry {
  String group();

  /** About how much heap the thing takes from now on. */
  long weight();

  /**
   * A group's state in one partition.
   *
   * @param bookmark null once it is forgotten
   * @param epoch of the owner's claim
   */
  record Place(
      String group,
      PartitionRef partition,
      @Nullable Bookmark bookmark,
      Remark remark,
      @Nullable UUID owner,
      long epoch)
      implements Entry {
    static final int WEIGHT = 256;

    static Place unset(String group, PartitionRef partition) {
      return new Place(group, partition, null, Remark.NONE, null, 0);
    }

    Place at(@Nullable Bookmark next) {
      return at(next, Remark.NONE);
    }

    Place at(@Nullable Bookmark next, Remark nextRemark) {
      return new Place(group, partition, next, nextRemark, owner, epoch);
    }

    Place ownedBy(@Nullable UUID member, long claimEpoch) {
      return new Place(group, partition, bookmark, remark, member, claimEpoch);
    }

    Assemblies.Mark toMark() {
      return new Assemblies.Mark(
          partition, requireNonNull(bookmark).offset(), remark.leaderEpoch, remark.note);
    }

    boolean isHeld(UUID member, Claim claim) {
      return member.equals(owner) && claim.epoch() == epoch;
    }

    @Override
    public long weight() {
      return bookmark == null
          ? 0
          : WEIGHT + 40L * bookmark.finished().size() + 3L * remark.note.length();
    }
  }

  /** What one of Kafka's clients has stored with an offset. */
  record Remark(int leaderEpoch, String note) {
    static final Remark NONE = new Remark(-1, "");
  }

  /**
   * The members that divide the work themselves. Generation 0 is that of a group that never had
   * any.
   */
  record Gathering(String group, Generation generation) implements Entry {
    @Override
    public long weight() {
      return generation.number() == 0 ? 0 : generation.weight();
    }
  }

  /**
   * A member. Its profile is null once it has gone. Its topics' names are interned, as members
   * mostly share them.
   */
  record Enrolment(String group, UUID member, JoinGroup.@Nullable Profile profile)
      implements Entry {
    @Override
    public long weight() {
      return profile == null
          ? 0
          : 512
              + weightOf(profile.name())
              + profile.topics().stream().mapToLong(topic -> 16 + topic.length()).sum();
    }
  }

  /** A name or a pattern that a member has joined with. */
  record Subscription(String group, String text, boolean isKnown) implements Entry {
    @Override
    public long weight() {
      return isKnown ? weightOf(text) : 0;
    }
  }

  static long weightOf(String text) {
    return 96 + 3L * text.length();
  }
}
