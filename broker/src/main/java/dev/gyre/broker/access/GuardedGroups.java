package dev.gyre.broker.access;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.cluster.ClusterAdmin;
import dev.gyre.broker.cluster.ClusterView;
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
import dev.gyre.protocol.message.ReleasePartitions;
import dev.gyre.protocol.message.Right;
import dev.gyre.protocol.message.SetOffsets;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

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

    if (request instanceof JoinGroup join) {
      requireJoin(rights, join);
      var review = new Review(this, from);
      visit.addReview(review);
      // The review of a change may reach the coordinator before a join that was let in earlier.
      return groups.answer(from, join).whenComplete((joined, failure) -> review.run());
    } else if (request instanceof Heartbeat
        || request instanceof CommitOffsets
        || request instanceof ReleasePartitions
        || request instanceof LeaveGroup) {
      rights.requireGroup(Right.READ, group);
      return groups.answer(from, request);
    } else if (request instanceof SetOffsets set) {
      return groups.answer(from, allowed(rights, set));
    } else if (request instanceof FetchOffsets fetch) {
      rights.requireSightOfGroup(group);
      return groups.answer(
          from,
          new FetchOffsets(group, new Partitions(cluster).masked(rights, fetch.partitions())));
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

  /**
   * A topic that only a pattern has found will drop out of the member's next look at the topics, or
   * is about to be granted here too. Either way the member does well to join again.
   */
  private static void requireJoin(Rights rights, JoinGroup join) {
    rights.requireGroup(Right.READ, join.group());
    Set<String> named = Set.copyOf(join.subscriptions());
    List<String> refused =
        join.profile().topics().stream()
            .filter(topic -> !rights.mayTopic(Right.READ, topic))
            .toList();
    refused.stream()
        .filter(named::contains)
        .forEach(topic -> rights.requireTopic(Right.READ, topic));
    if (!refused.isEmpty()) {
      throw new GyreException(
          ErrorCode.UNAVAILABLE,
          String.valueOf(rights.refusalOfTopic(Right.READ, refused.get(0)).getMessage()));
    }
  }

  /**
   * A member says where it starts, in the topics that it may read. To move offsets that are there
   * is a reset, for which it is enough to see the topics. Others are left out, as they would be
   * once deleted.
   */
  private SetOffsets allowed(Rights rights, SetOffsets request) {
    boolean isStart = request.onlyMissing();
    rights.requireGroup(isStart ? Right.READ : Right.WRITE, request.group());
    Predicate<String> test =
        isStart ? name -> rights.mayTopic(Right.READ, name) : rights::seesTopic;
    ClusterView view = cluster.view();
    return new SetOffsets(
        request.group(),
        request.offsets().stream()
            .filter(
                one ->
                    view.topic(one.partition().topicId())
                        .map(topic -> test.test(topic.name()))
                        .orElse(true))
            .toList(),
        isStart);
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
      Rights rights = visit.rights();
      return rights.mayGroup(Right.READ, group)
          && topics.stream().allMatch(topic -> rights.mayTopic(Right.READ, topic));
    } catch (GyreException loginIsVoid) {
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
