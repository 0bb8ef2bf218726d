package dev.gyre.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.ListTopics;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The topics that a member's names and patterns stand for. A thread of its own matches the
 * patterns, so that a slow one cannot hold up heartbeats. Any thread may ask.
 */
final class Subscription implements AutoCloseable {
  private static final Duration PERIOD = Duration.ofSeconds(1);

  /** Room for a join's other fields, and for each string's length. */
  private static final int ENVELOPE_BYTES = 4096;

  private static final int LENGTH_BYTES = 3;

  private final ClusterLink link;
  private final Options options;
  private final Thread watcher = new Thread(this::watch, "gyre-topic-watch");
  private volatile List<String> topics;
  private long digest;

  Subscription(ClusterLink link, Options options) {
    this.link = link;
    this.options = options;
    topics = List.copyOf(options.topics);
  }

  /** Matches the patterns, now and from now on. */
  void start() {
    if (!options.patterns.isEmpty()) {
      match();
      watcher.setDaemon(true);
      watcher.start();
    }
  }

  List<String> topics() {
    return topics;
  }

  /** The names and patterns, as the group remembers them. */
  List<String> names() {
    return Stream.concat(
            options.topics.stream(), options.patterns.stream().map(Subscription::nameOf))
        .toList();
  }

  /** Whether one of these {@link #names} covers the topic. */
  boolean isCovered(String topic, Set<String> names) {
    return (options.topics.contains(topic) && names.contains(topic))
        || options.patterns.stream()
            .anyMatch(
                pattern -> names.contains(nameOf(pattern)) && pattern.matcher(topic).matches());
  }

  @Override
  public void close() {
    watcher.interrupt();
  }

  static void checkFits(JoinGroup join) {
    long bytes =
        Stream.concat(join.profile().topics().stream(), join.subscriptions().stream())
            .mapToLong(name -> name.getBytes(UTF_8).length + LENGTH_BYTES)
            .sum();
    if (bytes > Limits.MAX_REQUEST_BYTES - ENVELOPE_BYTES) {
      throw new GyreException(
          ErrorCode.LIMIT_EXCEEDED,
          "The names of this member's %d topics take %d bytes, and %d fit. Subscribe to fewer."
              .formatted(
                  join.profile().topics().size(),
                  bytes,
                  Limits.MAX_REQUEST_BYTES - ENVELOPE_BYTES));
    }
  }

  private static String nameOf(Pattern pattern) {
    return "/" + pattern + "/";
  }

  private void watch() {
    while (!Thread.currentThread().isInterrupted()) {
      try {
        Thread.sleep(PERIOD.toMillis());
        match();
      } catch (InterruptedException e) {
        return;
      } catch (GyreException e) {
        // The polls report a cluster that is out of reach.
        digest = 0;
      }
    }
  }

  private void match() {
    var request = new ListTopics(digest);
    ListTopics.Reply reply =
        link.retry(Deadline.after(options.timeout), () -> link.askAny(request));
    if (reply.digest() != digest) {
      digest = reply.digest();
      topics =
          Stream.concat(
                  options.topics.stream(), reply.names().stream().filter(options::subscribesTo))
              .distinct()
              .toList();
    }
  }
}
