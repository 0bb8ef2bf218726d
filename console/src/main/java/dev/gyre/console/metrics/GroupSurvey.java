package dev.gyre.console.metrics;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.gyre.broker.Instruments;
import dev.gyre.broker.cluster.ClusterView;
import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.group.Contact;
import dev.gyre.client.net.Parts;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.message.DescribeGroup;
import dev.gyre.protocol.message.ListGroups;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Stored;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Asks this broker's coordinators about their groups, and leaders about their ends. It blocks, but
 * passes over whoever is slow: a scrape matters most when something is wrong.
 */
final class GroupSurvey {
  /** For each of three rounds, which together stay within Prometheus's usual 10 s. */
  private static final long PATIENCE_MILLIS = 2_000;

  private final Instruments broker;
  private final ClusterView view;
  private int unanswered;

  private record Question(int leader, List<PartitionRef> partitions) {}

  GroupSurvey(Instruments broker, ClusterView view) {
    this.broker = broker;
    this.view = view;
  }

  /** The wanted ones among the groups that this broker coordinates, by name. */
  Map<String, DescribeGroup.Reply> groups(Predicate<String> wanted) {
    List<Integer> led =
        view.topic(Groups.TOPIC).stream()
            .flatMap(topic -> partitionsOf(topic.id()))
            .filter(one -> broker.cluster().incarnation().equals(one.leaderIncarnation()))
            .map(PartitionNode::index)
            .toList();
    Map<Integer, ListGroups.Reply> lists = askAll(led, this::list);
    List<String> names =
        lists.values().stream()
            .flatMap(list -> list.groups().stream())
            .map(ListGroups.Entry::name)
            .filter(wanted)
            .toList();
    Map<String, DescribeGroup.Reply> groups = askAll(names, this::describe);
    unanswered = led.size() - lists.size() + names.size() - groups.size();
    return groups;
  }

  /** How many coordinators and groups are missing from {@link #groups}. */
  int unanswered() {
    return unanswered;
  }

  /** By topic and partition, with one question for each leader however many groups there are. */
  Map<UUID, Map<Integer, Offsets>> offsets(Set<UUID> topics) {
    Standing standing = view.standing();
    var questions = new ArrayList<Question>();
    topics.stream()
        .flatMap(this::partitionsOf)
        .filter(one -> standing.servingLeader(one) != PartitionNode.NO_LEADER)
        .collect(
            Collectors.groupingBy(
                PartitionNode::leader,
                Collectors.mapping(
                    one -> new PartitionRef(one.topic(), one.index()), Collectors.toList())))
        .forEach(
            (leader, all) ->
                Parts.split(all, Limits.MAX_PARTS_PER_REQUEST)
                    .forEach(some -> questions.add(new Question(leader, some))));
    var offsets = new HashMap<UUID, Map<Integer, Offsets>>();
    askAll(questions, this::ask)
        .forEach(
            (question, reply) -> {
              for (int i = 0; i < question.partitions.size(); i++) {
                PartitionRef partition = question.partitions.get(i);
                offsets
                    .computeIfAbsent(partition.topicId(), unused -> new HashMap<>())
                    .put(partition.partition(), reply.offsets().get(i));
              }
            });
    return offsets;
  }

  private CompletableFuture<ListGroups.Reply> list(int partition) {
    return broker
        .groups()
        .answer(Contact.NOBODY, new ListGroups(partition))
        .thenApply(ListGroups.Reply.class::cast);
  }

  private CompletableFuture<DescribeGroup.Reply> describe(String group) {
    return broker
        .groups()
        .answer(Contact.NOBODY, new DescribeGroup(group))
        .thenApply(DescribeGroup.Reply.class::cast);
  }

  /** Any end will do, so that no leader has to ask its followers. */
  private CompletableFuture<ListOffsets.Reply> ask(Question question) {
    return broker
        .peers()
        .ask(
            view.standing().binding(question.leader),
            new ListOffsets(question.partitions, ListOffsets.NO_TIME, 0));
  }

  private Stream<PartitionNode> partitionsOf(UUID topic) {
    return view.standing().state().partitions().getOrDefault(topic, List.of()).stream()
        .map(Stored::node);
  }

  /** Asks all at once, and returns the answers that come in time. */
  private static <Q, A> Map<Q, A> askAll(
      Collection<Q> questions, Function<Q, CompletableFuture<A>> ask) {
    var asked = new HashMap<Q, CompletableFuture<Optional<A>>>();
    for (Q question : questions) {
      asked.put(
          question, ask.apply(question).handle((answer, fault) -> Optional.ofNullable(answer)));
    }
    CompletableFuture.allOf(asked.values().toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, PATIENCE_MILLIS, MILLISECONDS)
        .join();
    var answers = new HashMap<Q, A>();
    asked.forEach(
        (question, answer) ->
            answer.getNow(Optional.empty()).ifPresent(given -> answers.put(question, given)));
    return answers;
  }
}
