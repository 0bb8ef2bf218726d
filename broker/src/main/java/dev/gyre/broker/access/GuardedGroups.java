package dev.gyre.broker.access;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.cluster.ClusterAdmin;
import dev.gyre.broker.coordination.GroupService;
import dev.gyre.broker.group.Contact;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.CommitOffsets;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.DeleteGroup;
import dev.gyre.protocol.message.DescribeGroup;
import dev.gyre.protocol.message.FetchOffsets;
import dev.gyre.protocol.message.GroupRequest;
import dev.gyre.protocol.message.Heartbeat;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.LeaveGroup;
import dev.gyre.protocol.message.ListGroups;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.ReleasePartitions;
import dev.gyre.protocol.message.Right;
import dev.gyre.protocol.message.SetOffsets;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/**
 * The requests of Gyre's own consumers about groups. To join takes the read right to the group and
 * to every topic. A commit then needs no check of its topics: it is stored only under a claim that
 * the join gave, and a member that loses one of those rights is evicted.
 */
public final class GuardedGroups {
  private final Visit visit;
  private final Cluster cluster;
  private final GroupService groups;

  GuardedGroups(Visit visit, Cluster cluster, GroupService groups) {
    this.visit = visit;
    this.cluster = cluster;
    this.groups = groups;
  }

  /** A kind of request that has no rule here is refused. */
  public CompletableFuture<Control> answer(Contact from, GroupRequest request) {
    return visit.attempt(
        rights ->
            rights.isUnlimited() ? groups.answer(from, request) : answer(rights, from, request));
  }

  /** The groups that the caller may see. */
  public CompletableFuture<ListGroups.Reply> list(ListGroups request) {
    return visit.attempt(
        rights ->
            groups
                .answer(Contact.NOBODY, request)
                .thenApply(
                    all ->
                        new ListGroups.Reply(
                            ((ListGroups.Reply) all)
                                .groups().stream()
                                    .filter(group -> rights.seesGroup(group.name()))
                                    .toList())));
  }

  /** Evicts the members that joined on a connection which has closed. */
  public void onClosed(Contact contact) {
    groups.onClosed(contact);
  }

  private CompletableFuture<Control> answer(Rights rights, Contact from, GroupRequest request) {
    String group = request.group();
    var view = new GuardedView(rights, cluster.view());
    if (request instanceof JoinGroup join) {
      requireMembership(rights, group, join.profile().topics());
      var review = new Review(this, from);
      visit.addReview(review);
      CompletableFuture<Control> joined = groups.answer(from, join);
      if (!rights.equals(visit.rights())) {
        // The change's own review may have reached the coordinator before the join.
        review.run();
      }
      return joined;
    } else if (request instanceof Heartbeat
        || request instanceof CommitOffsets
        || request instanceof ReleasePartitions
        || request instanceof LeaveGroup) {
      rights.requireGroup(Right.READ, group);
      return groups.answer(from, request);
    } else if (request instanceof SetOffsets set) {
      return groups.answer(from, allowed(rights, view, set));
    } else if (request instanceof FetchOffsets fetch) {
      rights.requireSightOfGroup(group);
      return groups.answer(from, new FetchOffsets(group, masked(view, fetch.partitions())));
    } else if (request instanceof DescribeGroup) {
      rights.requireSightOfGroup(group);
      return groups
          .answer(from, request)
          .thenApply(whole -> visible(rights, (DescribeGroup.Reply) whole));
    } else if (request instanceof DeleteGroup) {
      rights.requireGroup(Right.ADMIN, group);
      return groups.answer(from, request);
    }
    throw new GyreException(
        ErrorCode.FORBIDDEN, "No right allows " + request.getClass().getSimpleName() + ".");
  }

  private static void requireMembership(Rights rights, String group, List<String> topics) {
    rights.requireGroup(Right.READ, group);
    topics.forEach(topic -> rights.requireTopic(Right.READ, topic));
  }

  /** A member says where it starts. To move offsets that are there is a reset. */
  private static SetOffsets allowed(Rights rights, GuardedView view, SetOffsets request) {
    rights.requireGroup(request.onlyMissing() ? Right.READ : Right.WRITE, request.group());
    return new SetOffsets(
        request.group(),
        request.offsets().stream().filter(one -> !view.hides(one.partition().topicId())).toList(),
        request.onlyMissing());
  }

  /** Puts a topic that does not exist in the place of each that is hidden. */
  private static List<PartitionRef> masked(GuardedView view, List<PartitionRef> partitions) {
    return partitions.stream()
        .map(one -> view.hides(one.topicId()) ? new PartitionRef(UUID.randomUUID(), 0) : one)
        .toList();
  }

  /** A subscription that is no topic's name is a pattern, which says nothing of what exists. */
  private static Control visible(Rights rights, DescribeGroup.Reply whole) {
    return new DescribeGroup.Reply(
        whole.members(),
        whole.subscriptions().stream()
            .filter(text -> !ClusterAdmin.isTopicName(text) || rights.seesTopic(text))
            .toList(),
        whole.topics().stream().filter(topic -> rights.seesTopic(topic.name())).toList());
  }

  private boolean mayStay(String group, List<String> topics) {
    try {
      requireMembership(visit.rights(), group, topics);
      return true;
    } catch (GyreException refusal) {
      return false;
    }
  }

  /** A record, so that a visit keeps one however often the contact joins. */
  private record Review(GuardedGroups guard, Contact contact) implements Runnable {
    @Override
    public void run() {
      guard.groups.review(contact, guard::mayStay);
    }
  }
}
