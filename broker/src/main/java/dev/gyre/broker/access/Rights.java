package dev.gyre.broker.access;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.settings.Text;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Acl;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What a caller may do at one moment. Immutable. It knows names only, and not what exists, so
 * neither do its refusals.
 */
public final class Rights {
  /** Every right that a client can have. */
  static final List<Acl> OF_ADMIN =
      Stream.of(
              Resource.CLUSTER.acls(Right.READ, Right.ADMIN),
              Resource.topicPrefix("").acls(Right.values()),
              Resource.groupPrefix("").acls(Right.values()))
          .flatMap(List::stream)
          .toList();

  /** Those of a broker, and of anyone where nothing is secured. */
  static final Rights UNLIMITED = new Rights(Caller.BROKER.name(), OF_ADMIN);

  private final String user;
  private final Set<Right> cluster = EnumSet.noneOf(Right.class);
  private final Map<Right, Names> topics = new EnumMap<>(Right.class);
  private final Map<Right, Names> groups = new EnumMap<>(Right.class);

  Rights(String user, List<Acl> acls) {
    this.user = user;
    for (Right right : Right.values()) {
      Function<Resource.Kind, List<String>> named =
          kind ->
              acls.stream()
                  .filter(acl -> acl.right() == right && acl.resource().kind() == kind)
                  .map(acl -> acl.resource().name())
                  .toList();
      topics.put(
          right,
          new Names(named.apply(Resource.Kind.TOPIC), named.apply(Resource.Kind.TOPIC_PREFIX)));
      groups.put(
          right,
          new Names(named.apply(Resource.Kind.GROUP), named.apply(Resource.Kind.GROUP_PREFIX)));
      if (!named.apply(Resource.Kind.CLUSTER).isEmpty()) {
        cluster.add(right);
      }
    }
  }

  /** The groups' topic holds every group's offsets, so no right to topics extends to it. */
  public boolean mayTopic(Right right, String name) {
    return name.equals(Groups.TOPIC)
        ? cluster.contains(Right.ADMIN)
        : requireNonNull(topics.get(right)).covers(name);
  }

  /** Everyone sees the groups' topic, because its leaders are the groups' coordinators. */
  public boolean seesTopic(String name) {
    return seesCluster() || name.equals(Groups.TOPIC) || anyCovers(topics, name);
  }

  public boolean mayGroup(Right right, String name) {
    return requireNonNull(groups.get(right)).covers(name);
  }

  public boolean seesGroup(String name) {
    return seesCluster() || anyCovers(groups, name);
  }

  /** Whether it sees every topic and group, and the moves and measurements that name them. */
  public boolean seesCluster() {
    return !cluster.isEmpty();
  }

  public void requireTopic(Right right, String name) {
    if (!mayTopic(right, name)) {
      throw refusalOfTopic(right, name);
    }
  }

  /** Refuses a topic to which it has no right at all. A look-up does not tell which it needs. */
  public void requireSight(String topic) {
    if (!seesTopic(topic)) {
      throw forbidden(
          "User %s has no right to topic %s. An administrator can give one with `gyre acl grant %1$s read,write %s`, or just the one that is needed."
              .formatted(user, Text.quote(topic), Resource.topic(topic)));
    }
  }

  public void requireGroup(Right right, String name) {
    if (!mayGroup(right, name)) {
      throw lacking("group " + Text.quote(name), new Acl(right, Resource.group(name)));
    }
  }

  public void requireSightOfGroup(String name) {
    if (!seesGroup(name)) {
      requireGroup(Right.READ, name);
    }
  }

  /** To administer the cluster includes to look at it. */
  public boolean mayCluster(Right right) {
    return right == Right.READ ? seesCluster() : cluster.contains(right);
  }

  public void requireCluster(Right right) {
    if (!mayCluster(right)) {
      throw lacking("the cluster", new Acl(right, Resource.CLUSTER));
    }
  }

  void requireBroker() {
    if (!isUnlimited()) {
      throw forbidden(
          "Only brokers may do this, and this connection is user %s's. Brokers log in with the cluster's secret-file."
              .formatted(user));
    }
  }

  boolean isUnlimited() {
    return equals(UNLIMITED);
  }

  GyreException refusalOfTopic(Right right, String name) {
    return lacking(
        "topic " + Text.quote(name),
        name.equals(Groups.TOPIC)
            ? new Acl(Right.ADMIN, Resource.CLUSTER)
            : new Acl(right, Resource.topic(name)));
  }

  private GyreException lacking(String what, Acl remedy) {
    return forbidden(
        "User %s lacks the %s right to %s. An administrator can give it with `gyre acl grant %1$s %s`."
            .formatted(user, remedy.right(), what, remedy));
  }

  private static boolean anyCovers(Map<Right, Names> byRight, String name) {
    return byRight.values().stream().anyMatch(names -> names.covers(name));
  }

  private static GyreException forbidden(String message) {
    return new GyreException(ErrorCode.FORBIDDEN, message);
  }
}
