package dev.gyre.broker.group;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.group.Generation.Participant;
import dev.gyre.broker.group.Generation.Phase;
import dev.gyre.broker.notice.ClientLog;
import dev.gyre.broker.replication.Term;
import dev.gyre.broker.settings.Text;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One group that has members of Kafka's kind, going from one {@link Generation} to the next. It is
 * stored when they have gathered and when the work is divided, so that a new coordinator costs them
 * nothing.
 *
 * <pre>
 * EMPTY → GATHERING → DIVIDING → STABLE, and from either of the last two back to GATHERING
 * </pre>
 */
final class Assembly {
  private static final ClientLog LOG = new ClientLog(Assembly.class);

  private final String name;
  private final Books books;
  final Seats seats = new Seats();
  private Phase phase;
  private int number;
  private String kind;
  private String method;
  private String leader;
  private long tick;
  private long phaseTick;

  /** What it has grown by since it was stored, for which {@link Books} keeps room. */
  private long unstoredWeight;

  Assembly(String name, Generation stored, Books books) {
    this.name = name;
    this.books = books;
    // The leader's division may have been on its way to the last coordinator.
    phase = stored.phase() == Phase.DIVIDING ? Phase.GATHERING : stored.phase();
    number = stored.number();
    kind = stored.kind();
    method = stored.method();
    leader = stored.leader();
    stored.members().forEach(member -> seats.add(new Seat(member, tick)));
  }

  Generation snapshot() {
    return new Generation(
        phase,
        number,
        kind,
        method,
        leader,
        seats.all().stream().map(seat -> seat.member).toList());
  }

  Phase phase() {
    return phase;
  }

  /** The seat of a member that is who it says. Its request counts as a sign of life. */
  Seat hear(String id, @Nullable String instance) {
    Seat seat = seats.find(id, instance);
    if (seat == null) {
      throw Members.evicted(name);
    }
    if (!seat.member.id().equals(id)) {
      throw fenced();
    }
    seat.heardTick = tick;
    return seat;
  }

  /** The same for one that also has to be of this generation. */
  Seat hear(Assemblies.Caller caller) {
    Seat seat = hear(caller.id(), caller.instance());
    if (caller.generation() != number) {
      throw new GyreException(
          ErrorCode.STALE_GENERATION,
          "Group %s is in generation %d, not %d.".formatted(name, number, caller.generation()));
    }
    return seat;
  }

  /** Takes a newcomer, or a member in its own seat or in that of its instance's last process. */
  void join(
      @Nullable Seat known,
      String joinedKind,
      Participant member,
      CompletableFuture<Assemblies.Welcome> reply) {
    checkFits(known, joinedKind, member);
    kind = joinedKind;
    Seat seat = known != null ? known : new Seat(member, tick);
    Participant before = seat.member;
    boolean replaces = !before.id().equals(member.id());
    seat.dismiss(waiting -> books.refuse(waiting, replaces ? fenced() : gathering()));
    seat.member = member.with(member.id(), before.part());
    seat.heardTick = tick;
    if (replaces) {
      seats.remove(before.id());
      leader = leader.equals(before.id()) ? member.id() : leader;
    }
    seats.add(seat);
    // A leader that joins a stable group wants to divide again, as when a topic has grown.
    boolean unchanged =
        replaces
            ? phase == Phase.STABLE && method.equals(seats.elect())
            : known != null
                && before.methods().equals(member.methods())
                && (phase == Phase.DIVIDING
                    || (phase == Phase.STABLE && !leader.equals(member.id())));
    if (!unchanged) {
      seat.joining = reply;
      gather();
      return;
    }
    if (replaces) {
      store();
    }
    books.answer(reply, new Assemblies.Welcome(member.id(), snapshot()));
  }

  /** A member may say what it takes the group's kind and method to be. */
  void checkAgreed(@Nullable String believedKind, @Nullable String believedMethod) {
    if ((believedKind != null && !believedKind.equals(kind))
        || (believedMethod != null && !believedMethod.equals(method))) {
      throw incompatible();
    }
  }

  void sync(Seat seat, Map<String, Opaque> parts, CompletableFuture<Assemblies.Part> reply) {
    if (phase == Phase.GATHERING) {
      throw gathering();
    }
    boolean divides = phase == Phase.DIVIDING && leader.equals(seat.member.id());
    if (divides) {
      requireRoom(parts.values().stream().mapToLong(Opaque::size).sum());
    }
    seat.dismiss(waiting -> books.refuse(waiting, gathering()));
    seat.syncing = reply;
    if (divides) {
      seats.divide(parts);
      phase = Phase.STABLE;
      store();
    }
    for (Seat one : phase == Phase.STABLE ? seats.all() : List.<Seat>of()) {
      if (one.syncing != null) {
        books.answer(one.syncing, new Assemblies.Part(kind, method, one.member.part()));
        one.syncing = null;
      }
    }
  }

  void remove(Seat seat, String reason) {
    drop(seat, reason);
    gather();
  }

  void onTick() {
    tick++;
    boolean changed = dropIf(seat -> seat.hasLapsed(tick), "it was silent for its whole session");

    boolean late = Member.isOver(tick - phaseTick, seats.patienceMillis());
    if (late && phase == Phase.DIVIDING) {
      changed |= dropIf(seat -> seat.syncing == null, "it did not ask for its part in time");
    } else if (late && phase == Phase.GATHERING) {
      // An instance keeps its seat for its whole session.
      dropIf(
          seat -> seat.joining == null && seat.member.instance() == null,
          "it did not join again in time");
      if (seats.isEmpty() || seats.all().stream().anyMatch(seat -> seat.joining != null)) {
        beginGeneration();
        return;
      }
    }
    if (changed) {
      gather();
    }
  }

  void end() {
    seats
        .all()
        .forEach(seat -> seat.dismiss(waiting -> waiting.completeExceptionally(Term.notLeader())));
  }

  GyreException gathering() {
    return new GyreException(ErrorCode.REBALANCING, "Group " + name + " is rebalancing.");
  }

  private void gather() {
    keepRoom();
    if (phase != Phase.GATHERING) {
      phase = Phase.GATHERING;
      phaseTick = tick;
      seats
          .where(seat -> seat.syncing != null)
          .forEach(seat -> seat.dismiss(waiting -> books.refuse(waiting, gathering())));
    }
    if (seats.all().stream().allMatch(seat -> seat.joining != null)) {
      beginGeneration();
    }
  }

  private void beginGeneration() {
    List<Seat> present = seats.where(seat -> seat.joining != null);
    number++;
    phase = seats.isEmpty() ? Phase.EMPTY : Phase.DIVIDING;
    phaseTick = tick;
    method = seats.elect();
    if (present.stream().noneMatch(seat -> seat.member.id().equals(leader))) {
      leader = present.isEmpty() ? "" : present.get(0).member.id();
    }
    seats.divide(Map.of());
    Generation begun = store();
    for (Seat seat : present) {
      books.answer(requireNonNull(seat.joining), new Assemblies.Welcome(seat.member.id(), begun));
      seat.joining = null;
    }
  }

  /** Throws unless the member can join, in the seat that it has or in a new one. */
  void checkFits(@Nullable Seat known, String joinedKind, Participant member) {
    if (joinedKind.isEmpty()
        || (!seats.isEmpty() && !joinedKind.equals(kind))
        || !seats.canAgreeWith(member, known)) {
      throw incompatible();
    }
    if (known == null) {
      Members.checkCount(name, seats.all().size());
    }
    requireRoom(member.weight() - (known == null ? 0 : known.member.weight()));
  }

  private void requireRoom(long moreWeight) {
    long weight = snapshot().weight() + moreWeight;
    if (weight > Roster.MAX_WEIGHT / 2) {
      throw new GyreException(
          ErrorCode.LIMIT_EXCEEDED,
          "The members of group %s would take more than %d MB."
              .formatted(name, Roster.MAX_WEIGHT >> 21));
    }
    books.requireRoom(weight - storedWeight() - unstoredWeight);
  }

  private void keepRoom() {
    long now = Math.max(0, snapshot().weight() - storedWeight());
    books.keepRoom(now - unstoredWeight);
    unstoredWeight = now;
  }

  private long storedWeight() {
    return books.roster.get(name).generation.weight();
  }

  private Generation store() {
    Generation generation = snapshot();
    books.write(new Entry.Gathering(name, generation));
    keepRoom();
    return generation;
  }

  private boolean dropIf(Predicate<Seat> unwanted, String reason) {
    List<Seat> gone = seats.where(unwanted);
    gone.forEach(seat -> drop(seat, reason));
    return !gone.isEmpty();
  }

  private void drop(Seat seat, String reason) {
    LOG.info(
        "Member {} is out of group {}, because {}.", Text.quote(seat.member.id()), name, reason);
    seats.remove(seat.member.id());
    seat.dismiss(waiting -> books.refuse(waiting, Members.evicted(name)));
  }

  private GyreException incompatible() {
    return new GyreException(
        ErrorCode.INCOMPATIBLE_MEMBER,
        "The member has no way of dividing the work in common with group " + name + ".");
  }

  private GyreException fenced() {
    return new GyreException(
        ErrorCode.FENCED, "Another process has this instance's place in group " + name + ".");
  }
}
