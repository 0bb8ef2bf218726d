package dev.gyre.broker.replication;

import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.StreamOffset;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One follower's connection, as its leader sees it. */
final class Audience {
  /** Twice the partitions of a cluster. */
  private static final int MAX_PARKED = 100_000;

  /** After this long it is asked for a sign of life, in case it has nothing left to say. */
  private static final int NUDGE_TICKS = 3;

  private static final long TICKS_PER_SECOND = Duration.ofSeconds(1).dividedBy(Replicator.TICK);

  /** What a tick does not send is forfeit, so a burst of appends is spread over about this many. */
  private static final int SPREAD_TICKS = 4;

  final Downlink downlink;
  final Map<Long, Progress> streams = new LinkedHashMap<>();

  /** Requests of an epoch or a replica that this broker does not know. It may be about to. */
  private final Map<Long, FromFollower.Follow> parked = new LinkedHashMap<>();

  private final List<StreamOffset> commits = new ArrayList<>();
  private final List<StreamOffset> starts = new ArrayList<>();

  /**
   * The followers that a move is filling, each with what its leader had appended at the last tick.
   */
  private final Map<Progress, Long> paced = new LinkedHashMap<>();

  private final Throttle throttle;
  private long pace;

  /** What has been appended, and not yet added to the pace. */
  private long extraBytes;

  private long probed;
  private long echoed;

  /** Whether some message is due from the follower, and for how many ticks none at all has come. */
  private boolean expecting;

  private int quietTicks;

  Audience(Downlink downlink, Throttle throttle) {
    this.downlink = downlink;
    this.throttle = throttle;
  }

  void push(Progress follower, Horizon horizon, long offset, boolean isPaced) {
    streams.put(follower.stream, follower);
    if (isPaced) {
      paced.put(follower, follower.leader.appendedBytes());
      if (paced.size() == 1) {
        extraBytes = 0;
        updatePace();
      }
    }
    downlink.push(follower.stream, follower.leader.partition, horizon, offset, isPaced);
  }

  void unpace(Progress follower) {
    if (paced.remove(follower) != null) {
      downlink.unpace(follower.stream);
    }
  }

  void end(long stream) {
    parked.remove(stream);
    Progress follower = streams.remove(stream);
    if (follower != null) {
      paced.remove(follower);
      downlink.stop(stream);
    }
  }

  void park(FromFollower.Follow request) {
    if (parked.size() < MAX_PARKED) {
      parked.put(request.stream(), request);
    }
  }

  List<FromFollower.Follow> takeParked() {
    List<FromFollower.Follow> taken = List.copyOf(parked.values());
    parked.clear();
    return taken;
  }

  void probe(long round) {
    if (probed < round) {
      probed = round;
      expect();
      downlink.send(new FromLeader.Probe(round));
    }
  }

  void onEcho(long round) {
    echoed = Math.max(echoed, round);
  }

  void expect() {
    expecting = true;
  }

  void onHeard() {
    expecting = false;
    quietTicks = 0;
  }

  boolean hasEchoed(long round) {
    return echoed >= round;
  }

  /**
   * Silence on one stream counts against all, so that they do not each wait out a timeout in turn.
   */
  int quietTicks() {
    return quietTicks;
  }

  void tellCommit(long stream, long offset) {
    commits.add(new StreamOffset(stream, offset));
  }

  void tellStart(long stream, long offset) {
    starts.add(new StreamOffset(stream, offset));
    expect();
  }

  void onTick() {
    if (expecting && quietTicks < Integer.MAX_VALUE && ++quietTicks == NUDGE_TICKS) {
      downlink.send(new FromLeader.Probe(probed));
    }
    StreamOffset.inChunks(commits, chunk -> downlink.send(new FromLeader.Committed(chunk)));
    StreamOffset.inChunks(starts, chunk -> downlink.send(new FromLeader.Trim(chunk)));
    if (!paced.isEmpty()) {
      updatePace();
    }
  }

  /**
   * What producers have added comes on top of the throttle, so that a move ends however busy its
   * partition is.
   */
  private void updatePace() {
    for (Map.Entry<Progress, Long> filling : paced.entrySet()) {
      long appended = filling.getKey().leader.appendedBytes();
      extraBytes += appended - filling.setValue(appended);
    }
    long granted = (extraBytes + SPREAD_TICKS - 1) / SPREAD_TICKS;
    extraBytes -= granted;
    double bytesPerSecond =
        (double) throttle.shareOf(paced.keySet().iterator().next().broker)
            + (double) granted * TICKS_PER_SECOND;
    if (pace != (long) bytesPerSecond) {
      pace = (long) bytesPerSecond;
      downlink.setPace(pace);
    }
  }
}
