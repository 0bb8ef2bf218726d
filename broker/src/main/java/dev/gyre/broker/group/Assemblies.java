package dev.gyre.broker.group;

import dev.gyre.broker.group.Generation.Participant;
import dev.gyre.broker.group.Generation.Phase;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.message.PartitionRef;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a coordinator does for clients that divide the work themselves. They share offsets with
 * Gyre's own consumers, and a group has members of one kind at a time. Each method completes its
 * reply, or throws {@link GyreException}.
 */
public final class Assemblies {
  private static final int MAX_INVITATIONS = 10_000;
  private static final int MAX_METHODS = 32;
  private static final int MAX_TEXT_CHARS = 1024;

  private final Books books;
  private final Bookmarks bookmarks;

  /** Those that have members. */
  private final Map<String, Assembly> active = new LinkedHashMap<>();

  /** The ids that newcomers have been given, and have not come back with. Oldest first. */
  private final Set<String> invitations = new LinkedHashSet<>();

  /** Who a request is from. A generation below zero stands for no member. */
  public record Caller(String id, @Nullable String instance, int generation) {}

  /** The answer to a join. */
  public record Welcome(String id, Generation generation) {}

  /** A member's part of the work. */
  public record Part(String kind, String method, Opaque bytes) {}

  /**
   * A group's offset in a partition, and what its client stored with it. One below zero stands for
   * none.
   */
  public record Mark(PartitionRef partition, long offset, int leaderEpoch, String note) {}

  /** A group that exists. Its members are either in the generation, or Gyre's own. */
  public record Summary(String name, Generation generation, int ownMembers) {}

  Assemblies(Books books, Bookmarks bookmarks) {
    this.books = books;
    this.bookmarks = bookmarks;
    books.roster.all().stream()
        .filter(Group::isAssembled)
        .forEach(
            group -> active.put(group.name, new Assembly(group.name, group.generation, books)));
  }

  /**
   * Notes a new id, which its holder joins with next. A join that is repeated then makes no second
   * member.
   */
  public void invite(String group, String kind, Participant member, CompletableFuture<Void> reply) {
    check(group, kind, member);
    assemblyOf(group).checkFits(null, kind, member);
    if (invitations.size() == MAX_INVITATIONS) {
      invitations.remove(invitations.iterator().next());
    }
    invitations.add(member.id());
    books.ledger.whenSettled(() -> reply.complete(null), reply);
  }

  /**
   * Answers once the group has gathered. With {@code isNew}, the member's id has just been made.
   */
  public void join(
      String group,
      String kind,
      Participant member,
      boolean isNew,
      CompletableFuture<Welcome> reply) {
    check(group, kind, member);
    Assembly assembly = assemblyOf(group);
    Seat known =
        isNew || invitations.remove(member.id())
            ? assembly.seats.find(member.id(), member.instance())
            : assembly.hear(member.id(), member.instance());
    assembly.join(known, kind, member, reply);
    active.put(group, assembly);
  }

  /** Answers once the leader has sent everyone's parts. A kind or method has to be the group's. */
  public void sync(
      String group,
      Caller caller,
      @Nullable String kind,
      @Nullable String method,
      Map<String, Opaque> parts,
      CompletableFuture<Part> reply) {
    Assembly assembly = assemblyOf(group);
    Seat seat = assembly.hear(caller);
    assembly.checkAgreed(kind, method);
    assembly.sync(seat, parts, reply);
  }

  public void heartbeat(String group, Caller caller, CompletableFuture<Done> reply) {
    Assembly assembly = assemblyOf(group);
    assembly.hear(caller);
    if (assembly.phase() == Phase.GATHERING) {
      throw assembly.gathering();
    }
    books.answer(reply, new Done());
  }

  /** An instance can be removed without its id. */
  public void leave(
      String group, String id, @Nullable String instance, CompletableFuture<Done> reply) {
    Assembly assembly = assemblyOf(group);
    Seat seat = id.isEmpty() ? assembly.seats.find(id, instance) : null;
    if (!invitations.remove(id)) {
      assembly.remove(seat != null ? seat : assembly.hear(id, instance), "it left");
    }
    if (assembly.phase() == Phase.EMPTY) {
      active.remove(group);
    }
    books.answer(reply, new Done());
  }

  /** A group without members takes offsets from anyone. */
  public void commit(String name, Caller caller, List<Mark> marks, CompletableFuture<Done> reply) {
    Assembly assembly = assemblyOf(name);
    Group group = books.roster.get(name);
    if (caller.generation() >= 0 || group.isAssembled() || !group.members.isEmpty()) {
      assembly.hear(caller);
      if (assembly.phase() == Phase.DIVIDING) {
        throw assembly.gathering();
      }
    }
    forceOffsets(name, marks, reply);
  }

  /** Stores offsets whoever the members are, except where one of Gyre's own has the partition. */
  public void forceOffsets(String group, List<Mark> marks, CompletableFuture<Done> reply) {
    bookmarks.mark(books.roster.get(Groups.checkName(group)), marks);
    books.answer(reply, new Done());
  }

  public void offsets(String group, CompletableFuture<Map<PartitionRef, Mark>> reply) {
    books.answer(
        reply,
        books.roster.get(group).places.values().stream()
            .map(Entry.Place::toMark)
            .collect(Collectors.toMap(Mark::partition, mark -> mark)));
  }

  public void describe(String name, CompletableFuture<Optional<Summary>> reply) {
    books.answer(
        reply,
        Optional.of(books.roster.get(name)).filter(group -> !group.isEmpty()).map(this::summarize));
  }

  public void list(CompletableFuture<List<Summary>> reply) {
    books.answer(reply, books.roster.all().stream().map(this::summarize).toList());
  }

  void onTick() {
    active.values().forEach(Assembly::onTick);
    active.values().removeIf(assembly -> assembly.phase() == Phase.EMPTY);
  }

  void end() {
    active.values().forEach(Assembly::end);
  }

  private Summary summarize(Group group) {
    Assembly assembly = active.get(group.name);
    return new Summary(
        group.name,
        assembly == null ? group.generation : assembly.snapshot(),
        group.members.size());
  }

  private Assembly assemblyOf(String group) {
    Assembly assembly = active.get(Groups.checkName(group));
    return assembly != null
        ? assembly
        : new Assembly(group, books.roster.get(group).generation, books);
  }

  private void check(String group, String kind, Participant member) {
    Members.checkSession(member.sessionMillis());
    if (!books.roster.get(Groups.checkName(group)).members.isEmpty()) {
      throw new GyreException(
          ErrorCode.INCOMPATIBLE_MEMBER,
          "Group " + group + " has members that use Gyre's own client. Stop those first.");
    }
    Stream<String> texts =
        Stream.concat(
            Stream.of(kind, member.id(), member.client(), "" + member.instance()),
            member.methods().stream().map(Generation.Method::name));
    if (member.methods().size() > MAX_METHODS
        || texts.anyMatch(text -> text.length() > MAX_TEXT_CHARS)) {
      throw new GyreException(
          ErrorCode.LIMIT_EXCEEDED,
          "A member can offer %d methods, and have names of %d characters."
              .formatted(MAX_METHODS, MAX_TEXT_CHARS));
    }
  }
}
