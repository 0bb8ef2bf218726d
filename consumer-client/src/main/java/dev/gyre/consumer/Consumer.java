package dev.gyre.consumer;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.Credentials;
import dev.gyre.client.Serde;
import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.Groups;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads whole topics or chosen partitions, each partition in order. Brokers push committed records
 * ahead of {@link #poll}, up to the size of the buffer, and every batch's checksum is verified. It
 * follows a partition across restarts and failovers with no gap and no repeat. On an elastic topic
 * it returns all of a partition before any of its descendants, so that each key stays in order.
 *
 * <p>In a {@linkplain Builder#group group} it shares its topics with the other members, and starts
 * where the group last committed. No record is committed unless the application does so.
 *
 * <p>One thread at a time may use it. Any thread may call {@link #wakeup}. The caller closes it.
 */
public final class Consumer<K, V> implements AutoCloseable {
  private final ClusterLink link;
  private final Inbox inbox = new Inbox();
  private final Fetcher fetcher;
  private final Assignment assignment;
  private final Solo solo;
  private final Poller<K, V> poller;
  private final Turnstile turnstile = new Turnstile();
  private @Nullable Member member;

  private Consumer(Options options, Serde<K> keys, Serde<V> values) {
    link = options.link();
    fetcher = new Fetcher(link, inbox, options);
    var locator = new Locator(link, options.timeout);
    assignment = new Assignment(locator, fetcher, inbox, options);
    solo = new Solo(assignment, locator, options);
    poller = new Poller<>(inbox, new MessageReader<>(inbox, assignment, keys, values));
  }

  static <K, V> Consumer<K, V> connect(Options options, Serde<K> keys, Serde<V> values) {
    options.check();
    var consumer = new Consumer<>(options, keys, values);
    try {
      consumer.start(options);
      return consumer;
    } catch (RuntimeException | Error e) {
      consumer.close();
      throw e;
    }
  }

  private void start(Options options) {
    if (options.group == null) {
      solo.start(inbox::nudge);
    } else {
      options.nameMember();
      member = new Member(link, inbox, assignment, options.group, options);
      member.start(fetcher::onPush);
    }
  }

  /**
   * Starts to describe a consumer. {@code servers} is {@code HOST:PORT[,...]}; any broker will do.
   */
  public static <K, V> Builder<K, V> builder(String servers, Serde<K> keys, Serde<V> values) {
    return new Builder<>(servers, keys, values);
  }

  /**
   * Returns the next records as soon as there are any, or none after the timeout or a {@link
   * #wakeup}. A poll that throws has taken no record, and the consumer can be polled again. In a
   * group, partitions are gained and given up here, and only here.
   *
   * @throws RecordsMissedException if the records at a position have been removed
   * @throws UnreadableRecordException if a serde fails
   * @throws dev.gyre.protocol.GyreException if a partition is corrupt, deleted, or out of reach for
   *     the timeout that the consumer was built with
   */
  public List<Message<K, V>> poll(Duration timeout) {
    return poll(timeout, true);
  }

  /** If it wants no records, it only looks after the membership. */
  List<Message<K, V>> poll(Duration timeout, boolean wantsRecords) {
    return turnstile.poll(
        () ->
            member == null
                ? poller.poll(solo, Deadline.after(timeout))
                : poller.poll(member, Deadline.after(timeout), wantsRecords));
  }

  /**
   * Stores the group's progress: all that polls have returned from the partitions that it owns. It
   * blocks until that is replicated.
   *
   * @throws dev.gyre.protocol.GyreException with {@code NOT_MEMBER} if it has been evicted, or
   *     {@code TIMED_OUT}
   * @throws IllegalStateException if it has no group
   */
  public void commit() {
    turnstile.run(() -> member().commit(assignment.bookmarks()));
  }

  /**
   * Like {@link #commit()}, for chosen partitions. Each offset is that of the next record to read,
   * and is stored as it is, even if it is behind the last commit or ahead of the position. One that
   * covers all that polls have returned of a sealed partition, read to its end, stands for the end.
   */
  public void commit(Map<TopicPartition, Long> nextOffsets) {
    turnstile.run(() -> member().commit(member().bookmarksAt(nextOffsets)));
  }

  /**
   * Like {@link #commit()}, without waiting. Commits take effect in order. Those made while one is
   * under way go together, and share a future. Futures complete on a thread that does no I/O, where
   * a callback that blocks delays the later ones.
   */
  public CompletableFuture<Void> commitAsync() {
    return turnstile.get(() -> member().commitAsync(assignment.bookmarks()));
  }

  /** Like {@link #commit(Map)} and {@link #commitAsync()}. */
  public CompletableFuture<Void> commitAsync(Map<TopicPartition, Long> nextOffsets) {
    return turnstile.get(() -> member().commitAsync(member().bookmarksAt(nextOffsets)));
  }

  /** Asks for the group's offset in each partition that it owns. */
  public Map<TopicPartition, Long> committed() {
    return turnstile.get(() -> member().committed());
  }

  /**
   * Steps over the record that a poll could not read.
   *
   * @throws IllegalStateException if the partition no longer stands at that record
   */
  public void skip(UnreadableRecordException unreadable) {
    Message<byte[], byte[]> raw = unreadable.raw();
    turnstile.run(() -> assignment.stepOver(raw.topicPartition(), raw.offset()));
  }

  /** Makes the poll that is waiting return, or else the next one that would wait. */
  public void wakeup() {
    inbox.wakeup();
  }

  /**
   * The partitions that it reads, paused or not, in order. Without a group, that includes sealed
   * ones that it has finished, and children that wait for their ancestors.
   */
  public List<TopicPartition> assignment() {
    return turnstile.get(assignment::partitions);
  }

  /** The offset of the next record that a poll will return from the partition. */
  public long position(TopicPartition partition) {
    return turnstile.get(() -> assignment.place(partition).position);
  }

  /**
   * The partitions of its topic in which an assigned one continues, once it is sealed and the
   * position is at its end. Until then there are none. It asks no broker: polls learn of seals.
   */
  public List<Integer> successors(TopicPartition partition) {
    return turnstile.get(() -> assignment.place(partition).successors());
  }

  /**
   * The offset after each assigned partition's last committed record. It asks the owners of those
   * that are not sealed.
   */
  public Map<TopicPartition, Long> endOffsets() {
    return turnstile.get(assignment::endOffsets);
  }

  /** Like {@link #seek(Collection, Position)}, for one partition. */
  public void seek(TopicPartition partition, Position position) {
    seek(List.of(partition), position);
  }

  /**
   * Moves partitions to a position. It blocks while it asks their owners where that is. Going back
   * into a partition that was split or merged takes its descendants back to their first records, as
   * in any {@link Cut}.
   *
   * @throws dev.gyre.protocol.GyreException if an offset is out of range or an owner out of reach;
   *     none has moved then
   */
  public void seek(Collection<TopicPartition> partitions, Position position) {
    turnstile.run(() -> assignment.seek(partitions, position));
  }

  /**
   * Stops the partitions at their positions, and so the descendants that wait for them. They take
   * no memory while they are paused. Without a group, children that are not in the {@link
   * #assignment} yet wait even for a paused parent that has been read to its end. In a group,
   * children follow their parent's commit, and like all that a member gains they are not paused
   * unless {@link GroupListener#onGained} does that.
   */
  public void pause(Collection<TopicPartition> partitions) {
    turnstile.run(() -> assignment.setPaused(partitions, true));
  }

  public void resume(Collection<TopicPartition> partitions) {
    turnstile.run(() -> assignment.setPaused(partitions, false));
  }

  /**
   * Commits nothing new. In a group it waits for the commits under way, for the session timeout at
   * most, and then leaves.
   */
  @Override
  public void close() {
    turnstile.close(
        () -> {
          if (member != null) {
            member.leave();
          }
          link.close();
          poller.reader().close();
        });
  }

  Place place(TopicPartition partition) {
    return assignment.place(partition);
  }

  Member member() {
    if (member == null) {
      throw new IllegalStateException("Only a group has offsets. Name one with group(...).");
    }
    return member;
  }

  /** The options of a consumer. It needs at least one topic or partition. */
  public static final class Builder<K, V> {
    private static final int MIN_BUFFER_BYTES = 64 << 10;

    private final Serde<K> keys;
    private final Serde<V> values;
    private final Options options;

    private Builder(String servers, Serde<K> keys, Serde<V> values) {
      options = new Options(servers);
      this.keys = requireNonNull(keys, "keys");
      this.values = requireNonNull(values, "values");
    }

    /** Adds every partition of the topics. One that is added later is read from its beginning. */
    public Builder<K, V> topics(String... names) {
      options.topics.addAll(List.of(names));
      return this;
    }

    /**
     * Adds some partitions of a topic. One that is split or merged gives its last record and then
     * nothing more, with no exception: its children are read only if they are named too. {@link
     * Consumer#successors} tells when that point has come, and where its keys go on.
     */
    public Builder<K, V> partitions(String topic, int... ids) {
      Arrays.stream(ids).forEach(id -> options.partitions.add(new TopicPartition(topic, id)));
      return this;
    }

    /**
     * Where every partition starts: the earliest record by default. It is settled on connecting. A
     * group uses it only when it first subscribes to a name or a pattern; a partition that appears
     * after that is read from its beginning.
     */
    public Builder<K, V> from(Position position) {
      options.from = requireNonNull(position, "position");
      return this;
    }

    /**
     * How far each broker may push ahead of the polls: 4 MB by default, 64 KB at least. One
     * partition can take a quarter of it.
     */
    public Builder<K, V> bufferBytes(int bytes) {
      if (bytes < MIN_BUFFER_BYTES) {
        throw new IllegalArgumentException(
            "The buffer needs at least " + MIN_BUFFER_BYTES + " bytes, and got " + bytes + ".");
      }
      options.bufferBytes = bytes;
      return this;
    }

    /** How long a partition may be out of reach before a call throws: 2 minutes by default. */
    public Builder<K, V> timeout(Duration timeout) {
      options.timeout = Deadline.checkPositive("timeout", timeout);
      return this;
    }

    /** How it logs in to a secured cluster. */
    public Builder<K, V> credentials(Credentials credentials) {
      options.credentials = requireNonNull(credentials, "credentials");
      return this;
    }

    /**
     * Goes on at a partition's start when the records at its position have been removed, after
     * telling the report, inside a poll. By default the poll throws {@link RecordsMissedException}.
     */
    public Builder<K, V> skipMissed(java.util.function.Consumer<MissedRecords> report) {
      options.onMissed = requireNonNull(report, "report");
      return this;
    }

    /** Shares the topics with the other consumers that give this name. */
    public Builder<K, V> group(String name) {
      options.group = Options.checkName(name);
      return this;
    }

    /** Adds the topics whose whole name matches, now or later. It needs a group. */
    public Builder<K, V> topicsMatching(Pattern pattern) {
      options.patterns.add(requireNonNull(pattern, "pattern"));
      return this;
    }

    /** What people see of this member in its group: the host and the process id by default. */
    public Builder<K, V> memberName(String name) {
      options.memberName = Options.checkName(name);
      return this;
    }

    /**
     * How long the member may be frozen or cut off before it is evicted: 10 seconds by default,
     * from 1 second to 30 minutes. Its heartbeats do not depend on polls.
     */
    public Builder<K, V> sessionTimeout(Duration timeout) {
      options.sessionTimeout =
          Options.checkRange("session timeout", timeout, Groups.MIN_SESSION, Groups.MAX_SESSION);
      return this;
    }

    /**
     * How long the member may go without a poll, stay in a callback, or keep a revoked partition,
     * before it is evicted: 5 minutes by default, 24 days at most.
     */
    public Builder<K, V> pollTimeout(Duration timeout) {
      options.pollTimeout =
          Options.checkRange("poll timeout", timeout, Duration.ofMillis(1), Duration.ofDays(24));
      return this;
    }

    /** Hears of the partitions that the member gains and gives up. */
    public Builder<K, V> listener(GroupListener listener) {
      options.listener = requireNonNull(listener, "listener");
      return this;
    }

    /**
     * Goes on to describe a {@link Handler}, which polls and commits by itself. It needs a group.
     */
    public Handler.Builder<K, V> handler(RecordHandler<K, V> function) {
      return new Handler.Builder<>(options.copy(), keys, values, function);
    }

    /**
     * Connects, and finds each partition's start or joins the group. A member gets its partitions
     * in its polls.
     *
     * @throws dev.gyre.protocol.GyreException if no server is a broker, or a topic or partition
     *     does not exist
     */
    public Consumer<K, V> connect() {
      return Consumer.connect(options.copy(), keys, values);
    }
  }
}
