package dev.gyre.broker.simulation;

import dev.gyre.broker.group.Contact;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.CommitOffsets;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.FetchOffsets;
import dev.gyre.protocol.message.Heartbeat;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.LeaveGroup;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.ReleasePartitions;
import dev.gyre.protocol.message.Share;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A consumer in the group, which keeps the members' side of the protocol. */
final class FakeMember extends Client {
  static final String GROUP = "billing";

  final Life life;

  int sessionMillis = 3_000;

  /** Whether it finishes records out of order. */
  boolean parallel;

  /** Whether it keeps what is revoked. */
  boolean stubborn;

  /** Whether it now and then repeats a commit for a partition that it has released. */
  boolean careless;

  double commitChance = 0.5;

  private final Map<Claim, Holding> holdings = new LinkedHashMap<>();

  /** The last commit under each claim that it has given up. */
  private final Map<Claim, Bookmark> released = new LinkedHashMap<>();

  private final Set<Claim> toRelease = new LinkedHashSet<>();
  private UUID id;
  private int attempt;
  private boolean isReturn;
  private long shareVersion;
  private Line line;

  /** Whether its latest join was answered, and nothing has been refused since. */
  private boolean joined;

  private long lastSent;
  private boolean leaving;
  private boolean gone;

  /** One connection, as the coordinator sees it. */
  private final class Line implements Contact {
    final Connection connection = connection();

    @Override
    public String address() {
      return "host " + host;
    }

    @Override
    public void push(Share share) {
      world.audit.onShare(share);
      connection
          .back()
          .send(
              () ->
                  life.run(
                      () -> {
                        if (line == this) {
                          onShare(share);
                        }
                      }));
    }
  }

  FakeMember(World world, int host) {
    super(world, world.groups, host);
    life = new Life(world.clock);
    beginAnew();
    wake();
  }

  /**
   * Its partitions, once it has committed all of them to their ends and has none to give up; else
   * null.
   */
  List<PartitionRef> settledShare() {
    boolean settled =
        joined
            && shareVersion > 0
            && toRelease.isEmpty()
            && holdings.values().stream().allMatch(Holding::isSettled);
    return settled ? holdings.keySet().stream().map(Claim::partition).toList() : null;
  }

  UUID id() {
    return id;
  }

  Set<Claim> claims() {
    return Set.copyOf(holdings.keySet());
  }

  /** Commits what it has handled, and goes. */
  void leave() {
    leaving = true;
  }

  /** Unless the host goes with it, its connection closes. */
  void kill(boolean isNoticed) {
    if (isNoticed) {
      hangUp();
    }
    life.end();
    gone = true;
  }

  void hangUp() {
    Line closing = line;
    if (closing != null) {
      world.audit.onMisconduct(id);
      FakeBroker broker = closing.connection.broker();
      closing.connection.out().send(() -> broker.life.run(() -> broker.groups.onClosed(closing)));
      disconnect();
    }
  }

  @Override
  boolean isDone() {
    return gone;
  }

  /** The old connection stays open, and what is on its way there may yet arrive. */
  @Override
  void onDisconnect() {
    line = null;
    joined = false;
  }

  @Override
  void act() {
    if (!life.isRunning()) {
      return;
    }
    if (line == null) {
      line = new Line();
    }
    for (Holding holding : holdings.values()) {
      if (!leaving && (!holding.revoked || stubborn)) {
        holding.poll(parallel);
      }
    }
    if (unanswered() > (joined ? 2 : 0)) {
      return;
    }
    if (!joined) {
      join();
      return;
    }
    List.copyOf(holdings.keySet()).forEach(this::attendTo);
    if (!toRelease.isEmpty()) {
      List<Claim> claims = List.copyOf(toRelease);
      ask(new ReleasePartitions(GROUP, id, claims), reply -> claims.forEach(toRelease::remove));
    }
    if (careless && !released.isEmpty() && toRelease.isEmpty() && world.dice.chance(0.2)) {
      Claim claim = world.dice.pick(List.copyOf(released.keySet()));
      ask(
          commitOf(claim, released.get(claim)),
          reply -> {},
          () -> world.count(Sight.STALE_COMMIT_REFUSED));
    }
    if (leaving && holdings.values().stream().allMatch(Holding::isCommitted)) {
      ask(new LeaveGroup(GROUP, id), reply -> gone = true);
    } else if (world.clock.now() - lastSent > sessionMillis * Clock.MILLI / 4) {
      ask(new Heartbeat(GROUP, id), reply -> {});
    }
  }

  private void join() {
    if (stubborn) {
      world.audit.onMisconduct(id);
    }
    List<String> topics = List.of(world.topic().name());
    var profile =
        new JoinGroup.Profile("member", topics, sessionMillis, stubborn ? 500 : Integer.MAX_VALUE);
    ask(
        new JoinGroup(GROUP, id, ++attempt, isReturn, profile, topics),
        reply -> {
          joined = true;
          isReturn = true;
        });
  }

  private void onShare(Share share) {
    if (!isReturn || !share.member().equals(id) || share.version() <= shareVersion) {
      return;
    }
    shareVersion = share.version();
    var listed = new HashSet<Claim>();
    for (Share.Topic topic : share.topics()) {
      for (Claim claim : Stream.concat(topic.kept().stream(), topic.revoked().stream()).toList()) {
        listed.add(claim);
        if (released.containsKey(claim)) {
          toRelease.add(claim);
        } else {
          holdings.computeIfAbsent(claim, unused -> new Holding(world, claim)).revoked =
              topic.revoked().contains(claim);
        }
      }
    }
    holdings.keySet().retainAll(listed);
  }

  private void attendTo(Claim claim) {
    Holding holding = holdings.get(claim);
    boolean letsGo = holding.revoked && !stubborn;
    if (!holding.isCommitted()) {
      if (letsGo || leaving || world.dice.chance(commitChance)) {
        Bookmark bookmark = holding.bookmark();
        ask(commitOf(claim, bookmark), reply -> holding.acknowledged = bookmark);
      }
    } else if (letsGo) {
      holdings.remove(claim);
      released.put(claim, holding.acknowledged);
      toRelease.add(claim);
    } else if (!holding.hasBegun()) {
      ask(
          new FetchOffsets(GROUP, List.of(claim.partition())),
          reply -> holding.beginAt(((FetchOffsets.Reply) reply).bookmarks().get(0)));
    }
  }

  private CommitOffsets commitOf(Claim claim, Bookmark bookmark) {
    return new CommitOffsets(GROUP, id, List.of(new CommitOffsets.Part(claim, bookmark)));
  }

  private void ask(Control request, Consumer<Control> onReply) {
    ask(request, onReply, this::beginAnew);
  }

  private void ask(Control request, Consumer<Control> onReply, Runnable onNotMember) {
    UUID asker = id;
    Line used = line;
    BiConsumer<FakeBroker, Control> check = world.audit.onSent(asker, request);
    world.clock.note(() -> "a member asks " + request);
    if (!(request instanceof FetchOffsets)) {
      lastSent = world.clock.now();
    }
    send(
        (broker, back) -> {
          var reply = new CompletableFuture<Control>();
          reply.whenComplete(
              (answer, refusal) -> {
                // A future would swallow a failed check.
                world.clock.after(
                    0,
                    () -> {
                      if (refusal == null) {
                        check.accept(broker, answer);
                      }
                    });
                back.accept(
                    () ->
                        life.run(
                            () -> {
                              if (asker.equals(id) && used == line) {
                                if (refusal == null) {
                                  onReply.accept(answer);
                                } else {
                                  onRefused(request, (GyreException) refusal, onNotMember);
                                }
                              }
                            }));
              });
          broker.groups.onRequest(used, asker, request, reply);
        });
  }

  private void onRefused(Control request, GyreException cause, Runnable onNotMember) {
    world.clock.note(() -> "a member is refused %s: %s".formatted(request, cause.code()));
    if (cause.code() == ErrorCode.NOT_MEMBER) {
      onNotMember.run();
      return;
    }
    Check.NO_SEND_IS_REFUSED_FOR_GOOD.require(cause.code().isPassing(), cause::getMessage);
    joined = false;
    // Looking the coordinator up again may lead to the same connection.
    if (cause.code() == ErrorCode.NOT_LEADER || world.dice.chance(0.5)) {
      disconnect();
    }
  }

  private void beginAnew() {
    id = world.dice.uuid();
    isReturn = false;
    joined = false;
    shareVersion = 0;
    holdings.clear();
    released.clear();
    toRelease.clear();
    gone |= leaving;
  }
}
