package dev.gyre.broker.replication;

import dev.gyre.broker.log.Logs;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.StreamOffset;
import dev.gyre.zookeeper.Write;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Routes events to the partitions that this broker leads. One that is idle is never visited. */
final class Leading {
  private final Logs logs;
  private final int lagTicks;
  private final Throttle throttle;
  private final Map<PartitionRef, Leader> leaders = new HashMap<>();
  private final Map<PartitionRef, Term> terms = new ConcurrentHashMap<>();
  private final Map<Downlink, Audience> audiences = new LinkedHashMap<>();

  // The leaders that need ticks, that have open questions, and that want a write to ZooKeeper.
  private final Set<Leader> restless = new LinkedHashSet<>();
  private final Set<Leader> questioned = new LinkedHashSet<>();
  private final Set<Leader> proposing = new LinkedHashSet<>();

  /** The last round of probes. A question waits for one that begins after it. */
  private long round;

  private boolean roundDue;
  private boolean questionsDue;
  private boolean newProposal;

  /** Gives a refusal once the leader is confirmed, or else the reason why it is not. */
  private record DoubtedRefusal(GyreException refusal, Answer answer) implements Answer {
    @Override
    public void give(long endOffset) {
      answer.refuse(refusal);
    }

    @Override
    public void refuse(GyreException cause) {
      answer.refuse(cause);
    }
  }

  Leading(Logs logs, int lagTicks, Throttle throttle) {
    this.throttle = throttle;
    this.lagTicks = lagTicks;
    this.logs = logs;
  }

  @Nullable Term term(PartitionRef partition) {
    return terms.get(partition);
  }

  void begin(Leader leader) {
    leaders.put(leader.partition, leader);
    long endOffset = leader.endOffset();
    logs.sync(() -> onDurable(leader, endOffset));
  }

  void update(Leader leader, Role role) {
    if (!leader.hasEnded()) {
      leader.update(role);
      terms.put(leader.partition, leader.term());
      // What it proposed before was meant for the node as it was.
      proposing.remove(leader);
      notice(leader);
    }
  }

  void end(Leader leader) {
    leaders.remove(leader.partition);
    terms.remove(leader.partition);
    restless.remove(leader);
    questioned.remove(leader);
    proposing.remove(leader);
    leader.end();
  }

  void append(List<Append> appends) {
    var touched = new Leader[appends.size()];
    long[] ends = new long[touched.length];
    for (int i = 0; i < touched.length; i++) {
      Append append = appends.get(i);
      Leader leader = leaders.get(append.partition());
      if (leader == null) {
        append.answer().refuse(Term.notLeader());
      } else {
        GyreException inDoubt = leader.append(append.batch(), append.mayResume(), append.answer());
        if (inDoubt != null) {
          confirm(append.partition(), new DoubtedRefusal(inDoubt, append.answer()));
        }
        leader.advance();
        restless.add(leader);
        touched[i] = leader;
        ends[i] = leader.endOffset();
      }
    }
    logs.sync(
        () -> {
          for (int i = 0; i < touched.length; i++) {
            if (touched[i] != null) {
              onDurable(touched[i], ends[i]);
            }
          }
        });
  }

  void confirm(PartitionRef partition, Answer answer) {
    Leader leader = leaders.get(partition);
    if (leader == null) {
      answer.refuse(Term.notLeader());
    } else {
      leader.confirm(round + 1, answer);
      roundDue = true;
      questioned.add(leader);
      notice(leader);
    }
  }

  /** Without an answer, nothing waits for the followers. */
  void trim(PartitionRef partition, long offset, @Nullable Answer answer) {
    Leader leader = leaders.get(partition);
    if (leader == null || offset > leader.term().committed().offset()) {
      if (answer != null) {
        answer.refuse(Term.notLeader());
      }
      return;
    }
    if (answer == null) {
      leader.trims.trim(offset);
    } else {
      leader.trims.order(offset, answer);
    }
    long start = leader.startOffset();
    logs.sync(
        () -> {
          leader.trims.onDurable(start);
          onDurable(leader, -1);
        });
    notice(leader);
  }

  boolean mayPurge(PartitionRef partition, long offset) {
    Leader leader = leaders.get(partition);
    return leader == null || leader.hasFilled(offset);
  }

  void onMessage(Downlink from, FromFollower message) {
    Audience link = audiences.computeIfAbsent(from, downlink -> new Audience(downlink, throttle));
    if (link.quietTicks() >= lagTicks) {
      wakeAll(link);
    }
    link.onHeard();
    if (message instanceof FromFollower.Reached reached) {
      onNews(link, reached.ends(), (follower, end) -> follower.leader.onReached(follower, end));
    } else if (message instanceof FromFollower.Trimmed trimmed) {
      onNews(
          link,
          trimmed.starts(),
          (follower, start) -> {
            follower.start = start;
            follower.leader.advance();
          });
    } else if (message instanceof FromFollower.Follow request) {
      onFollow(link, request);
    } else if (message instanceof FromFollower.Unfollow leaving) {
      onUnfollow(link, leaving);
    } else if (message instanceof FromFollower.Echo echo) {
      link.onEcho(echo.round());
      questionsDue = true;
    }
  }

  void onClosed(Downlink downlink) {
    Audience link = audiences.remove(downlink);
    if (link != null) {
      List.copyOf(link.streams.values()).forEach(this::detach);
    }
  }

  /** Looks again at the requests that came before their epoch, or before their move. */
  void unpark() {
    audiences
        .values()
        .forEach(link -> link.takeParked().forEach(request -> onFollow(link, request)));
  }

  void onTick() {
    for (Leader leader : List.copyOf(restless)) {
      boolean again = leader.onTick();
      notice(leader);
      if (!again) {
        restless.remove(leader);
      }
    }
    for (Audience link : audiences.values()) {
      link.onTick();
      if (link.quietTicks() == lagTicks) {
        wakeAll(link);
      }
    }
  }

  /** Returns whether there is a proposal that there was not at the last call. */
  boolean flush() {
    round += roundDue ? 1 : 0;
    if (questionsDue) {
      questioned.removeIf(leader -> !leader.pursueQuestions(round));
    }
    boolean news = newProposal;
    roundDue = false;
    questionsDue = false;
    newProposal = false;
    return news;
  }

  void propose(List<List<Write>> into) {
    for (Iterator<Leader> all = proposing.iterator(); all.hasNext(); ) {
      List<Write> writes = all.next().propose();
      if (writes.isEmpty()) {
        all.remove();
      } else {
        into.add(writes);
      }
    }
  }

  private void onNews(Audience link, List<StreamOffset> offsets, BiConsumer<Progress, Long> taker) {
    for (StreamOffset news : offsets) {
      Progress follower = link.streams.get(news.stream());
      if (follower != null) {
        taker.accept(follower, news.offset());
        notice(follower.leader);
      }
    }
  }

  private void wakeAll(Audience link) {
    link.streams.values().forEach(follower -> restless.add(follower.leader));
  }

  private void onFollow(Audience link, FromFollower.Follow request) {
    Leader leader = leaders.get(request.partition());
    Progress follower =
        leader == null || leader.epoch != request.leaderEpoch()
            ? null
            : leader.follower(request.broker());
    if (follower == null) {
      link.park(request);
    } else {
      follower.leader.onFollow(follower, link, request);
      notice(follower.leader);
    }
  }

  private void onUnfollow(Audience link, FromFollower.Unfollow leaving) {
    Progress follower = link.streams.get(leaving.stream());
    if (follower == null) {
      link.end(leaving.stream());
    } else if (leaving.leaderEpoch() > follower.leader.epoch) {
      // It need not wait for ZooKeeper, which it may not be able to reach.
      end(follower.leader);
    } else {
      detach(follower);
    }
  }

  private void detach(Progress follower) {
    follower.detach();
    follower.leader.advance();
    notice(follower.leader);
  }

  private void onDurable(Leader leader, long offset) {
    if (!leader.hasEnded()) {
      leader.onDurable(offset);
      notice(leader);
    }
  }

  /** Something has happened to the leader. */
  private void notice(Leader leader) {
    restless.add(leader);
    questionsDue |= questioned.contains(leader);
    newProposal |= leader.wantsChange() && proposing.add(leader);
  }
}
