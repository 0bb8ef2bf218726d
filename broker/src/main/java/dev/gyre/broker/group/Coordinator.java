package dev.gyre.broker.group;

import dev.gyre.broker.replication.Term;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.CommitOffsets;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.DeleteGroup;
import dev.gyre.protocol.message.DescribeGroup;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.message.FetchOffsets;
import dev.gyre.protocol.message.GroupRequest;
import dev.gyre.protocol.message.Heartbeat;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.LeaveGroup;
import dev.gyre.protocol.message.ListGroups;
import dev.gyre.protocol.message.ReleasePartitions;
import dev.gyre.protocol.message.SetOffsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Serves the groups of one partition, in one leader epoch. One thread hands it events, and calls
 * {@link #flush} whenever it has handed over those that were at hand.
 *
 * <p>No reply, not even a refusal, leaves before all that it rests on is committed and this broker
 * has been confirmed as the leader. So a successor contradicts nothing that a client has heard.
 */
public final class Coordinator {
  private final Books books;
  private final Members members;
  private final Bookmarks bookmarks;
  private final Assemblies assemblies;

  /**
   * Takes over. Every member gets a whole session to come here.
   *
   * @param roster from the whole log, once all of that is committed
   * @param serial from {@link #firstSerial}, and the same one if a coordinator starts again in its
   *     epoch
   * @param wallClock only stamps records
   */
  public Coordinator(
      Roster roster, AtomicLong serial, Catalog catalog, GroupLog log, LongSupplier wallClock) {
    books = new Books(roster, new Ledger(log, wallClock), catalog);
    members = new Members(books, serial);
    bookmarks = new Bookmarks(books);
    assemblies = new Assemblies(books, bookmarks);
  }

  /** What numbers an epoch's claims and shares. Those of a later epoch are all higher. */
  public static AtomicLong firstSerial(int leaderEpoch) {
    return new AtomicLong((long) leaderEpoch << Integer.SIZE);
  }

  /** Takes a {@link GroupRequest} or {@link ListGroups}. The reply is completed on this thread. */
  public void onRequest(Contact from, Control request, CompletableFuture<Control> reply) {
    serve(
        reply,
        () ->
            books.answer(
                reply,
                request instanceof GroupRequest about
                    ? answer(from, about, books.roster.get(Groups.checkName(about.group())))
                    : new ListGroups.Reply(
                        books.roster.all().stream()
                            .map(group -> new ListGroups.Entry(group.name, group.size()))
                            .toList())));
  }

  /**
   * Takes a request from a client that divides the work itself, as a call that is given the reply.
   */
  public void onRequest(Consumer<Assemblies> request, CompletableFuture<?> reply) {
    serve(reply, () -> request.accept(assemblies));
  }

  public void onClosed(Contact contact) {
    members.onClosed(contact);
  }

  /** Evicts each of the contact's members whose group and topics fail the test. */
  public void review(Contact contact, BiPredicate<String, List<String>> mayStay) {
    members.review(contact, mayStay);
  }

  public void onTopics(Catalog catalog) {
    books.catalog = catalog;
    members.onNewTopics();
  }

  /** One of {@link Replicator#TICK}. Only those in which it could serve count against members. */
  public void onTick() {
    books.ledger.onTick();
    if (!books.ledger.isStalled()) {
      members.onTick();
      assemblies.onTick();
    }
  }

  public void flush() {
    if (books.ledger.trouble() == null) {
      members.advanceHandovers();
    }
    books.ledger.flush();
  }

  /** Refuses what is unanswered. It takes no event after this. */
  public void end() {
    books.ledger.end(Term.notLeader());
    assemblies.end();
  }

  private void serve(CompletableFuture<?> reply, Runnable request) {
    GyreException trouble = books.ledger.trouble();
    if (trouble != null) {
      reply.completeExceptionally(trouble);
      return;
    }
    try {
      request.run();
    } catch (GyreException refusal) {
      books.refuse(reply, refusal);
    }
  }

  private Control answer(Contact from, GroupRequest request, Group group) {
    if (request instanceof DescribeGroup) {
      return group.describe(books.catalog);
    } else if (request instanceof FetchOffsets fetch) {
      return new FetchOffsets.Reply(
          counted(fetch.partitions()).stream().map(group::bookmarkOf).toList());
    } else if (request instanceof CommitOffsets commit) {
      counted(commit.parts());
      members.hear(from, group, commit.member());
      bookmarks.commit(group, commit);
      members.onOffsets(group);
    } else if (request instanceof Heartbeat beat) {
      members.hear(from, group, beat.member());
    } else if (request instanceof ReleasePartitions release) {
      counted(release.claims());
      members.hear(from, group, release.member());
      members.release(group, release);
    } else if (request instanceof JoinGroup join) {
      members.join(from, join);
    } else if (request instanceof LeaveGroup leave) {
      members.remove(group, leave.member(), "it left");
    } else if (request instanceof SetOffsets set) {
      counted(set.offsets());
      bookmarks.set(group, set);
      members.onOffsets(group);
    } else if (request instanceof DeleteGroup) {
      bookmarks.delete(group);
    } else {
      throw new IllegalStateException("Nothing answers " + request.getClass());
    }
    return new Done();
  }

  private static <T> List<T> counted(List<T> parts) {
    if (parts.size() > Groups.MAX_PARTS) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST,
          "The request names %d partitions, and the limit is %d."
              .formatted(parts.size(), Groups.MAX_PARTS));
    }
    return parts;
  }
}
