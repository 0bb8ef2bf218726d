package dev.gyre.consumer;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.Credentials;
import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.JoinGroup;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a builder has been told. A consumer gets a copy, which does not change once it has
 * connected.
 */
final class Options {
  final String servers;
  final Set<String> topics = new LinkedHashSet<>();
  final Set<TopicPartition> partitions = new LinkedHashSet<>();
  final List<Pattern> patterns = new ArrayList<>();
  Credentials credentials = Credentials.none();
  Position from = Position.earliest();
  int bufferBytes = 4 << 20;
  Duration timeout = Duration.ofMinutes(2);
  java.util.function.Consumer<MissedRecords> onMissed =
      missed -> {
        throw new RecordsMissedException(missed);
      };

  @Nullable String group;
  @Nullable String memberName;
  Duration sessionTimeout = Duration.ofSeconds(10);
  Duration pollTimeout = Duration.ofMinutes(5);
  GroupListener listener = new GroupListener() {};

  /**
   * Asked of a revoked partition, again and again, until it says that work on it has ended. Only
   * then is the listener told, and the partition released.
   */
  Predicate<TopicPartition> windDown = partition -> true;

  Options(String servers) {
    Address.parseAll(servers);
    this.servers = servers;
  }

  Options copy() {
    var copy = new Options(servers);
    copy.topics.addAll(topics);
    copy.partitions.addAll(partitions);
    copy.patterns.addAll(patterns);
    copy.credentials = credentials;
    copy.from = from;
    copy.bufferBytes = bufferBytes;
    copy.timeout = timeout;
    copy.onMissed = onMissed;
    copy.group = group;
    copy.memberName = memberName;
    copy.sessionTimeout = sessionTimeout;
    copy.pollTimeout = pollTimeout;
    copy.listener = listener;
    copy.windDown = windDown;
    return copy;
  }

  ClusterLink link() {
    return ClusterLink.connect(Address.parseAll(servers), credentials, "gyre-consumer");
  }

  void check() {
    if (topics.isEmpty() && partitions.isEmpty() && patterns.isEmpty()) {
      throw new IllegalStateException("Name what to read, with topics(...) or partitions(...).");
    }
    if (group == null && !patterns.isEmpty()) {
      throw new IllegalStateException("A pattern needs a group. Name one with group(...).");
    }
    if (group != null && !partitions.isEmpty()) {
      throw new IllegalStateException(
          "A group assigns its partitions itself. Use topics(...) in place of partitions(...).");
    }
  }

  /**
   * Finding the host's name may block, so it is done only for a member, and not on the I/O thread.
   */
  void nameMember() {
    if (memberName == null) {
      // The form is pid@host.
      memberName = ManagementFactory.getRuntimeMXBean().getName();
    }
  }

  boolean subscribesTo(String topic) {
    return topics.contains(topic)
        || patterns.stream().anyMatch(pattern -> pattern.matcher(topic).matches());
  }

  /** A topic that only a pattern has found is free to go, or to be closed to the user. */
  boolean canDoWithout(String topic, GyreException cause) {
    return (cause.code() == ErrorCode.UNKNOWN_TOPIC || cause.code() == ErrorCode.FORBIDDEN)
        && !topics.contains(topic);
  }

  JoinGroup.Profile profile(List<String> matched) {
    return new JoinGroup.Profile(
        requireNonNull(memberName),
        matched,
        (int) sessionTimeout.toMillis(),
        (int) pollTimeout.toMillis());
  }

  static String checkName(String name) {
    try {
      return Groups.checkName(name);
    } catch (GyreException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  static Duration checkRange(String name, Duration value, Duration least, Duration most) {
    if (value.compareTo(least) < 0 || value.compareTo(most) > 0) {
      throw new IllegalArgumentException(
          "The %s must be from %s to %s, and is %s."
              .formatted(name, Deadline.format(least), Deadline.format(most), value));
    }
    return value;
  }
}
