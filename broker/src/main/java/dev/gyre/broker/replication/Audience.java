package dev.gyre.broker.replication;

import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.StreamOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One follower's connection, as its leader sees it. */
final class Audience {
  /** Twice the partitions of a cluster. */
  private static final int MAX_PARKED = 100_000;

  final Downlink downlink;
  final Map<Long, Progress> streams = new LinkedHashMap<>();

  /** Requests for epochs that this broker does not lead. It may be about to hear that it does. */
  private final Map<Long, FromFollower.Follow> parked = new LinkedHashMap<>();

  private final List<StreamOffset> commits = new ArrayList<>();
  private long probed;
  private long echoed;
  private long probedAtLastTick;
  private boolean silent;

  Audience(Downlink downlink) {
    this.downlink = downlink;
  }

  void end(long stream) {
    parked.remove(stream);
    if (streams.remove(stream) != null) {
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
      downlink.send(new FromLeader.Probe(round));
    }
  }

  void onEcho(long round) {
    echoed = Math.max(echoed, round);
    silent = false;
  }

  boolean hasEchoed(long round) {
    return echoed >= round;
  }

  /** Whether a probe has gone unanswered for a whole tick. */
  boolean isSilent() {
    return silent;
  }

  void tellCommit(long stream, long offset) {
    commits.add(new StreamOffset(stream, offset));
  }

  void onTick() {
    silent = echoed < probedAtLastTick;
    probedAtLastTick = probed;
    StreamOffset.inChunks(commits, chunk -> downlink.send(new FromLeader.Committed(chunk)));
  }
}
