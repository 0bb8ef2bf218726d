package dev.gyre.protocol.message;

import java.util.List;
import java.util.UUID;

/**
 * Makes a consumer a member of a group, on this connection, or changes what it reads. A {@link
 * Share} follows the reply, and every later change. The member is evicted when the connection
 * closes.
 *
 * <p>The member sends nothing else until it has the reply. A new coordinator has seen none of its
 * attempts, and could take a late join, with old commits behind it, for the latest.
 *
 * @param member chosen by the consumer, anew after each eviction
 * @param attempt rises with each of the member's joins, so that a late one is known
 * @param isReturn whether it has been a member under this id. It is refused if it no longer is.
 * @param subscriptions the names and patterns that led to the profile's topics. The group remembers
 *     them, so that a consumer can tell a topic that is new to the cluster from one that is new to
 *     the group.
 */
public record JoinGroup(
    String group,
    UUID member,
    int attempt,
    boolean isReturn,
    Profile profile,
    List<String> subscriptions)
    implements Command, GroupRequest {

  static JoinGroup read(FieldReader in) {
    return new JoinGroup(
        in.getString(),
        in.getUuid(),
        in.getInt(),
        in.getBoolean(),
        Profile.read(in),
        in.getList(FieldReader::getString));
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(group)
        .putUuid(member)
        .putInt(attempt)
        .putBoolean(isReturn)
        .put(profile)
        .putList(subscriptions, FieldWriter::putString);
  }

  /**
   * What the coordinator needs to know of a member.
   *
   * @param name for people
   * @param sessionMillis it is evicted after this long without a request
   * @param releaseMillis or after keeping a revoked partition for this long
   */
  public record Profile(String name, List<String> topics, int sessionMillis, int releaseMillis)
      implements Control {

    static Profile read(FieldReader in) {
      return new Profile(
          in.getString(), in.getList(FieldReader::getString), in.getInt(), in.getInt());
    }

    @Override
    public void write(FieldWriter out) {
      out.putString(name)
          .putList(topics, FieldWriter::putString)
          .putInt(sessionMillis)
          .putInt(releaseMillis);
    }
  }
}
