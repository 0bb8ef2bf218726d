package dev.gyre.cli.records;

import static java.util.Objects.requireNonNull;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.Shell;
import dev.gyre.cli.shell.Table;
import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.GroupListener;
import dev.gyre.consumer.Message;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Prints what a consumer polls. In a group, each commit follows a flush of all that it covers. */
final class Copier implements GroupListener {
  static final Duration IDLE_POLL = Duration.ofMillis(100);

  private final Shell shell;
  private final LinePrinter printer;
  private final CompletableFuture<Void> stop;
  private long left;

  /** Set by a failed write. How much of it got out is not known, so nothing more is committed. */
  private boolean outputBroken;

  // Of the consumer that is being copied.
  private @Nullable Ends ends;
  private @Nullable Commits commits;

  Copier(Shell shell, LinePrinter printer, long max, CompletableFuture<Void> stop) {
    this.shell = shell;
    this.printer = printer;
    this.stop = stop;
    left = max;
  }

  /** Whether it has printed as many records as it may. */
  boolean isFull() {
    return left == 0;
  }

  /**
   * Returns at the ends, if there are any, or when it is full or told to stop.
   *
   * @param named whether it reads named partitions, and so returns once they are all finished
   */
  void copy(Consumer<byte[], byte[]> consumer, @Nullable Ends ends, boolean named) {
    this.ends = ends;
    Seals seals = named ? new Seals(consumer, this::noteAfterRecords) : null;
    try {
      loop(
          consumer,
          () -> (seals != null && seals.reached()) || (ends != null && ends.reached(consumer)));
    } finally {
      flush();
    }
  }

  /** The same for a member that has this as its listener. The ends are those of its own share. */
  void copyInGroup(Consumer<byte[], byte[]> consumer, @Nullable GroupGoal goal) {
    Ends own = goal == null ? null : new Ends(goal.ends());
    ends = own;
    commits = new Commits(consumer);
    try {
      loop(consumer, () -> own != null && mayLeave(consumer, own, requireNonNull(goal)));
      commitLast(consumer);
    } catch (RuntimeException e) {
      salvage(consumer, e);
      throw e;
    } finally {
      commits = null;
    }
  }

  /** A member that has finished a parent stays for the children, which its commit sets free. */
  private boolean mayLeave(Consumer<byte[], byte[]> consumer, Ends own, GroupGoal goal) {
    if (!own.reached(consumer)) {
      return false;
    }
    // Only a poll tells which of them have ended.
    print(consumer.poll(Duration.ZERO));
    return own.reached(consumer)
        && !requireNonNull(commits).awaitsChildren()
        && (!consumer.assignment().isEmpty() || goal.check() == GroupGoal.State.REACHED);
  }

  /** Throws if it has been told to stop. */
  void checkNotCutShort() {
    if (stop.isDone()) {
      throw new CommandException("Told to stop before the end, so the output is not complete.");
    }
  }

  @Override
  public void onGained(List<TopicPartition> partitions) {
    onChange(partitions);
  }

  @Override
  public void onEnded(List<TopicPartition> partitions) {
    if (commits != null && !outputBroken) {
      flush();
      commits.onEnded(partitions);
    }
  }

  @Override
  public void onRevoked(List<TopicPartition> partitions) {
    try {
      commit(partitions);
    } catch (GyreException e) {
      if (e.code() != ErrorCode.NOT_MEMBER) {
        throw e;
      }
      onLost(partitions);
    }
    onChange(partitions);
  }

  @Override
  public void onLost(List<TopicPartition> partitions) {
    shell.note(
        "The group has evicted this member, which will join again. The last records of %s may be printed twice."
            .formatted(Table.cell(partitions)));
    onChange(partitions);
  }

  private void onChange(List<TopicPartition> partitions) {
    if (ends != null) {
      ends.onNewAssignment();
    }
    if (commits != null) {
      commits.forget(partitions);
    }
  }

  private void loop(Consumer<byte[], byte[]> consumer, BooleanSupplier atEnd) {
    stop.thenRun(consumer::wakeup);
    while (left > 0 && !atEnd.getAsBoolean()) {
      if (stop.isDone()) {
        if (ends != null) {
          checkNotCutShort();
        }
        return;
      }
      List<Message<byte[], byte[]>> messages = consumer.poll(Duration.ZERO);
      if (messages.isEmpty()) {
        flush();
        messages = consumer.poll(IDLE_POLL);
      }
      print(messages);
      if (messages.isEmpty() && ends != null) {
        ends.onQuiet();
      }
      if (commits != null && commits.isDue()) {
        flush();
        commits.start();
      }
    }
  }

  private void print(List<Message<byte[], byte[]>> messages) {
    write(
        () -> {
          for (Message<byte[], byte[]> message : messages) {
            if (left > 0 && (ends == null || ends.include(message))) {
              printer.print(message);
              left--;
            } else if (commits != null) {
              commits.holdBack(message);
            }
          }
        });
  }

  private void commitLast(Consumer<?, ?> consumer) {
    try {
      commit(consumer.assignment());
    } catch (GyreException e) {
      throw new CommandException(
          "The last records were printed and may not be committed, so the group may get them again. "
              + e.getMessage(),
          e);
    } finally {
      commits = null;
    }
  }

  /** What was printed before a failure counts, unless the cluster has just proved out of reach. */
  private void salvage(Consumer<?, ?> consumer, RuntimeException failure) {
    try {
      flush();
      if (!(failure instanceof GyreException known && known.code() == ErrorCode.TIMED_OUT)) {
        commit(consumer.assignment());
      }
    } catch (RuntimeException e) {
      failure.addSuppressed(e);
    }
  }

  private void commit(List<TopicPartition> partitions) {
    flush();
    if (commits != null && !outputBroken) {
      commits.commit(partitions);
    }
  }

  private void noteAfterRecords(String note) {
    flush();
    shell.note(note);
  }

  private void flush() {
    write(printer::flush);
  }

  private interface Write {
    void run() throws IOException;
  }

  private void write(Write write) {
    if (outputBroken) {
      return;
    }
    outputBroken = true;
    try {
      write.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    outputBroken = false;
  }
}
