package dev.gyre.broker.access;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.coordination.GroupService;
import dev.gyre.broker.group.Assemblies;
import dev.gyre.broker.group.Assemblies.Mark;
import dev.gyre.broker.group.Assemblies.Summary;
import dev.gyre.broker.group.Generation.Participant;
import dev.gyre.broker.group.Opaque;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Right;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The methods of {@link Assemblies}, for clients that divide a group's work themselves. The broker
 * cannot tell which topics such a member reads, so its commits are checked topic by topic.
 */
public final class GuardedAssemblies {
  private final Visit visit;
  private final Cluster cluster;
  private final GroupService groups;

  GuardedAssemblies(Visit visit, Cluster cluster, GroupService groups) {
    this.visit = visit;
    this.cluster = cluster;
    this.groups = groups;
  }

  public CompletableFuture<Void> invite(String group, String kind, Participant member) {
    return asMember(group, (assemblies, reply) -> assemblies.invite(group, kind, member, reply));
  }

  public CompletableFuture<Assemblies.Welcome> join(
      String group, String kind, Participant member, boolean isNew) {
    return asMember(
        group, (assemblies, reply) -> assemblies.join(group, kind, member, isNew, reply));
  }

  public CompletableFuture<Assemblies.Part> sync(
      String group,
      Assemblies.Caller member,
      @Nullable String kind,
      @Nullable String method,
      Map<String, Opaque> parts) {
    return asMember(
        group, (assemblies, reply) -> assemblies.sync(group, member, kind, method, parts, reply));
  }

  public CompletableFuture<Done> heartbeat(String group, Assemblies.Caller member) {
    return asMember(group, (assemblies, reply) -> assemblies.heartbeat(group, member, reply));
  }

  public CompletableFuture<Done> leave(String group, String id, @Nullable String instance) {
    return asMember(group, (assemblies, reply) -> assemblies.leave(group, id, instance, reply));
  }

  /**
   * It takes the read right to the group and to every topic. From one who is no member it is also
   * how offsets are reset, so the write right to the group will do instead.
   */
  public CompletableFuture<Done> commit(String group, Assemblies.Caller member, List<Mark> marks) {
    return visit.attempt(
        rights -> {
          List<Mark> seen = seen(rights, marks);
          if (!isReset(rights, group, member)) {
            rights.requireGroup(Right.READ, group);
            GuardedView view = viewOf(rights);
            seen.forEach(
                mark ->
                    view.topic(mark.partition().topicId())
                        .ifPresent(topic -> rights.requireTopic(Right.READ, topic.name())));
          }
          return ask(group, (assemblies, reply) -> assemblies.commit(group, member, seen, reply));
        });
  }

  /** Whether a {@link #commit} may have this topic in it, for a client that is told of each. */
  public boolean mayCommit(String group, Assemblies.Caller member, String topic) {
    Rights rights = visit.rights();
    return isReset(rights, group, member)
        ? rights.seesTopic(topic)
        : rights.mayTopic(Right.READ, topic);
  }

  /** It takes the write right to the group. */
  public CompletableFuture<Done> forceOffsets(String group, List<Mark> marks) {
    return visit.attempt(
        rights -> {
          rights.requireGroup(Right.WRITE, group);
          List<Mark> seen = seen(rights, marks);
          return ask(group, (assemblies, reply) -> assemblies.forceOffsets(group, seen, reply));
        });
  }

  /** Those in the topics that the caller may see. */
  public CompletableFuture<Map<PartitionRef, Mark>> offsets(String group) {
    return visit.attempt(
        rights -> {
          rights.requireSightOfGroup(group);
          return this.<Map<PartitionRef, Mark>>ask(
                  group, (assemblies, reply) -> assemblies.offsets(group, reply))
              .thenApply(
                  all ->
                      seen(rights, all.values()).stream()
                          .collect(Collectors.toMap(Mark::partition, mark -> mark)));
        });
  }

  public CompletableFuture<Optional<Summary>> describe(String group) {
    return visit.attempt(
        rights -> {
          rights.requireSightOfGroup(group);
          return ask(group, (assemblies, reply) -> assemblies.describe(group, reply));
        });
  }

  /** The groups that the caller may see, of those in a partition of the groups' topic. */
  public CompletableFuture<List<Summary>> list(int partition) {
    return visit.attempt(
        rights ->
            groups
                .<List<Summary>>ask(partition, Assemblies::list)
                .thenApply(
                    all -> all.stream().filter(group -> rights.seesGroup(group.name())).toList()));
  }

  private static boolean isReset(Rights rights, String group, Assemblies.Caller member) {
    return member.generation() < 0 && rights.mayGroup(Right.WRITE, group);
  }

  private <R> CompletableFuture<R> asMember(
      String group, BiConsumer<Assemblies, CompletableFuture<R>> call) {
    return visit.attempt(
        rights -> {
          rights.requireGroup(Right.READ, group);
          return ask(group, call);
        });
  }

  private <R> CompletableFuture<R> ask(
      String group, BiConsumer<Assemblies, CompletableFuture<R>> call) {
    return groups.ask(Groups.partitionOf(group), call);
  }

  private List<Mark> seen(Rights rights, Collection<Mark> marks) {
    GuardedView view = viewOf(rights);
    return marks.stream().filter(mark -> !view.hides(mark.partition().topicId())).toList();
  }

  private GuardedView viewOf(Rights rights) {
    return new GuardedView(rights, cluster.view());
  }
}
