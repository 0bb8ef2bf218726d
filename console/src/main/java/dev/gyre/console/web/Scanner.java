package dev.gyre.console.web;

import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.Deadline;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import dev.gyre.consumer.Position;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Header;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Reads a few messages from each of some partitions, within a budget of bytes and time. Partitions
 * have to be read in order of id, since a consumer holds a child back until its parent is finished.
 */
final class Scanner implements AutoCloseable {
  private static final long BUDGET_BYTES = 64 << 20;
  private static final Duration POLL = Duration.ofMillis(20);
  private static final int WIDENING = 8;

  /**
   * Every message from one offset up to another, or the last of them.
   *
   * @param cutShort whether the budget ran out before there were enough
   */
  record Stretch(long from, long to, List<MessageView> messages, boolean cutShort) {}

  private final Consumer<byte[], byte[]> consumer;
  private final String topic;
  private final Deadline deadline;
  private final long bytesPerPartition;
  private final Function<Message<byte[], byte[]>, MessageView> view;
  private long bytesLeft;

  Scanner(
      Call call,
      String topic,
      List<Integer> partitions,
      Function<Message<byte[], byte[]>, MessageView> view) {
    this.topic = topic;
    this.view = view;
    deadline = call.request().deadline();
    bytesPerPartition = BUDGET_BYTES / partitions.size();
    consumer = call.consumer(topic, partitions);
    consumer.pause(consumer.assignment());
  }

  /** The first {@code limit} messages from {@code from} up to {@code to}. */
  Stretch forward(int partition, long from, long to, int limit) {
    bytesLeft = bytesPerPartition;
    return read(partition, from, to, limit);
  }

  /**
   * The last {@code limit} of them. A log is read forwards, and compaction leaves gaps, so it goes
   * back in ever longer steps. One that is cut short is dropped, as it would leave a hole.
   */
  Stretch backward(int partition, long from, long to, int limit) {
    bytesLeft = bytesPerPartition;
    var found = new ArrayList<MessageView>();
    long reached = to;
    for (long step = 1; reached > from && found.size() < limit; step *= WIDENING) {
      Stretch earlier = read(partition, Math.max(from, reached - step), reached, Integer.MAX_VALUE);
      if (earlier.cutShort()) {
        return new Stretch(reached, to, found, true);
      }
      found.addAll(0, earlier.messages());
      reached = earlier.from();
      if (earlier.messages().size() == step) {
        // With no gap in sight, the next step need be no longer than what is missing.
        step = Math.min(step, (limit - found.size()) / WIDENING + 1);
      }
    }
    List<MessageView> last = found.subList(Math.max(0, found.size() - limit), found.size());
    return new Stretch(found.size() > limit ? last.get(0).offset() : reached, to, last, false);
  }

  @Override
  public void close() {
    consumer.close();
  }

  private Stretch read(int id, long from, long to, int limit) {
    var partition = new TopicPartition(topic, id);
    var found = new ArrayList<MessageView>();
    long reached = from;
    consumer.seek(partition, Position.offset(from));
    consumer.resume(List.of(partition));
    while (reached < to && found.size() < limit && bytesLeft > 0) {
      checkTime(partition);
      for (Message<byte[], byte[]> message : consumer.poll(POLL)) {
        if (message.offset() < to && found.size() < limit) {
          found.add(view.apply(message));
          bytesLeft -= costOf(message);
        }
      }
      reached =
          found.size() == limit
              ? found.get(limit - 1).offset() + 1
              : Math.min(to, consumer.position(partition));
    }
    // In this order: a parent that is paused short of its end would hold its children back.
    consumer.seek(partition, Position.latest());
    consumer.pause(List.of(partition));
    return new Stretch(from, reached, found, reached < to && found.size() < limit);
  }

  private void checkTime(TopicPartition partition) {
    if (deadline.remainingNanos() <= 0) {
      throw new GyreException(
          ErrorCode.TIMED_OUT,
          "The messages of %s did not come within %s. `gyre health` shows whether its leader serves."
              .formatted(partition, Deadline.format(deadline.timeout())));
    }
  }

  /** A floor for each message bounds how many are held. */
  private static long costOf(Message<byte[], byte[]> message) {
    return Stream.concat(
                Stream.of(message.key(), message.value()),
                message.headers().stream().map(Header::value))
            .mapToLong(bytes -> bytes == null ? 0 : bytes.length)
            .sum()
        + 4 * Content.GLIMPSE_BYTES;
  }
}
