package dev.gyre.broker.simulation;

import dev.gyre.broker.replication.Downlink;
import dev.gyre.broker.replication.Horizon;
import dev.gyre.broker.replication.Term;
import dev.gyre.broker.replication.Uplink;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.StreamEnded;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One connection of a {@link FakeNetwork}: an uplink, its downlink, and the pushes on it. */
final class FakeLink {
  private static final Failure DEPOSED = Failure.of(Term.notLeader());
  private static final Failure UNREADABLE = new Failure(ErrorCode.STORAGE_FAILED, "A read failed.");
  private static final Failure TRIMMED =
      new Failure(ErrorCode.OFFSET_OUT_OF_RANGE, "It has been deleted.");

  final int from;
  final int to;
  private final FakeNetwork network;
  private final Clock clock;
  private final Dice dice;
  private final FakePace pace;
  private final Wires.Pipe up;
  private final Wires.Pipe down;
  private final Map<Long, Push> pushes = new LinkedHashMap<>();
  private final Uplink uplink = new FollowersEnd();
  private final Downlink downlink = new LeadersEnd();

  // Each is null once that end knows that the connection is over.
  private FakeNetwork.Caller caller;
  private FakeNetwork.Server server;

  private boolean severed;

  FakeLink(FakeNetwork network, int from, int to, FakeNetwork.Caller caller) {
    this.network = network;
    this.from = from;
    this.to = to;
    this.caller = caller;
    clock = network.wires.clock;
    dice = network.wires.dice;
    pace = new FakePace(clock, () -> network.holdUps++);
    up = network.wires.pipe(from, to);
    down = network.wires.pipe(to, from);
  }

  boolean touches(int host) {
    return from == host || to == host;
  }

  void accept(FakeNetwork.Server listening) {
    if (!severed) {
      server = listening;
      toCaller("a greeting", end -> end.onOpened(uplink));
    }
  }

  void fail(boolean refused) {
    severed = true;
    network.forget(this);
    FakeNetwork.Caller last = caller;
    caller = null;
    down.loseAll();
    if (last != null) {
      last.onClosed(refused);
    }
  }

  void hangUp() {
    sever(0);
    fail(false);
  }

  /** Each end gets some of what was on its way, and within the delay the news of the break. */
  void sever(long longestDelay) {
    if (severed) {
      return;
    }
    severed = true;
    network.forget(this);
    List.copyOf(pushes.values()).forEach(Push::end);
    up.loseTail();
    down.loseTail();
    clock.after(dice.upTo(longestDelay), () -> up.send(this::closeServer));
    clock.after(dice.upTo(longestDelay), () -> down.send(() -> fail(false)));
    clock.after(network.patience, () -> fail(false));
  }

  private void closeServer() {
    if (server != null) {
      server.onClosed(downlink);
      server = null;
    }
  }

  private void toCaller(Object what, Consumer<FakeNetwork.Caller> arrival) {
    if (!severed) {
      network.messages++;
      down.send(
          () -> {
            if (caller != null) {
              clock.note(() -> "%d hears from %d: %s".formatted(from, to, what));
              arrival.accept(caller);
            }
          });
    }
  }

  private final class FollowersEnd implements Uplink {
    @Override
    public int broker() {
      return to;
    }

    @Override
    public void send(FromFollower message) {
      if (!severed) {
        network.messages++;
        up.send(
            () -> {
              clock.note(() -> "%d hears from %d: %s".formatted(to, from, message));
              server.onMessage(downlink, message);
            });
      }
    }
  }

  private final class LeadersEnd implements Downlink {
    @Override
    public void send(FromLeader message) {
      toCaller(message, end -> end.onMessage(uplink, message));
    }

    @Override
    public void setPace(long bytesPerSecond) {
      pace.setRate(bytesPerSecond);
    }

    @Override
    public void unpace(long stream) {
      Push push = pushes.get(stream);
      if (push != null) {
        push.paced = false;
        if (pace.leave(stream)) {
          clock.after(0, push::deliver);
        }
      }
    }

    @Override
    public void push(
        long stream, PartitionRef partition, Horizon horizon, long offset, boolean paced) {
      if (!severed) {
        var push = new Push(stream, partition, horizon, offset, paced);
        pushes.put(stream, push);
        horizon.watch(push);
        push.run();
      }
    }

    @Override
    public void stop(long stream) {
      Push push = pushes.get(stream);
      if (push != null) {
        clock.after(network.wires.latency.next(), push::end);
      }
    }
  }

  private record Delivered(long stream, long from, long to) {}

  private final class Push implements Runnable {
    private final long stream;
    private final PartitionRef partition;
    private final Horizon horizon;
    private final long serial = dice.upTo(Integer.MAX_VALUE);
    private long offset;
    private boolean paced;
    private boolean due;
    private boolean ended;

    Push(long stream, PartitionRef partition, Horizon horizon, long offset, boolean paced) {
      this.stream = stream;
      this.partition = partition;
      this.horizon = horizon;
      this.offset = offset;
      this.paced = paced;
    }

    @Override
    public void run() {
      if (!due && (offset < horizon.offset() || horizon.hasEnded())) {
        due = true;
        clock.after(network.wires.latency.next(), this::takeTurn);
      }
    }

    void end() {
      ended = true;
      horizon.unwatch(this);
      pushes.remove(stream);
      pace.leave(stream);
    }

    private void takeTurn() {
      if (paced && !ended) {
        pace.await(stream, this::deliver);
      } else {
        deliver();
      }
    }

    private void deliver() {
      due = false;
      if (ended) {
        return;
      }
      if (horizon.hasEnded() || dice.chance(network.readFailureChance)) {
        end();
        downlink.send(new StreamEnded(stream, horizon.hasEnded() ? DEPOSED : UNREADABLE));
        return;
      }
      List<RecordBatch> ready = server.read(partition, offset, horizon.offset());
      if (ready.isEmpty()) {
        end();
        downlink.send(new StreamEnded(stream, TRIMMED));
        return;
      }
      int most = dice.between(1, ready.size());
      int count = 0;
      long bytes = 0;
      do {
        bytes += ready.get(count++).sizeInBytes();
      } while (count < most && (!paced || (double) bytes < pace.roundBytes()));
      List<RecordBatch> batches = ready.subList(0, count);
      pace.spend(paced ? bytes : 0);
      network.sentBytes[to] += bytes;
      network.receivedBytes[from] += bytes;
      var what = new Delivered(stream, offset, batches.get(batches.size() - 1).endOffset());
      offset = what.to;
      toCaller(what, end -> end.onBatches(stream, batches));
      run();
    }

    // A horizon tells its watchers in the order of their hashes, which a replay has to repeat.
    @Override
    public int hashCode() {
      return Long.hashCode(serial);
    }

    @Override
    public boolean equals(Object other) {
      return this == other;
    }
  }
}
