package dev.gyre.system.clients;

import static dev.gyre.protocol.message.Right.ADMIN;
import static dev.gyre.protocol.message.Right.READ;
import static dev.gyre.protocol.message.Right.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.settings.SecuritySettings;
import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.Route;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.AddPartitions;
import dev.gyre.protocol.message.AlterSettings;
import dev.gyre.protocol.message.AlterTopic;
import dev.gyre.protocol.message.CatchUp;
import dev.gyre.protocol.message.CommitOffsets;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.CreateTopic;
import dev.gyre.protocol.message.Credit;
import dev.gyre.protocol.message.DeleteGroup;
import dev.gyre.protocol.message.DeleteRecords;
import dev.gyre.protocol.message.DeleteTopic;
import dev.gyre.protocol.message.Delivery;
import dev.gyre.protocol.message.DescribeGroup;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.FetchBrokers;
import dev.gyre.protocol.message.FetchCopies;
import dev.gyre.protocol.message.FetchEpochs;
import dev.gyre.protocol.message.FetchMetadata;
import dev.gyre.protocol.message.FetchMoves;
import dev.gyre.protocol.message.FetchOffsets;
import dev.gyre.protocol.message.FetchRing;
import dev.gyre.protocol.message.FetchSettings;
import dev.gyre.protocol.message.FetchTraffic;
import dev.gyre.protocol.message.FetchUser;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.GroupRequest;
import dev.gyre.protocol.message.Heartbeat;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.LeaveGroup;
import dev.gyre.protocol.message.ListGroups;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.ListTopics;
import dev.gyre.protocol.message.ListUsers;
import dev.gyre.protocol.message.PartitionOffset;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.PauseMoves;
import dev.gyre.protocol.message.Ping;
import dev.gyre.protocol.message.PlanRebalance;
import dev.gyre.protocol.message.Produce;
import dev.gyre.protocol.message.ReadCopy;
import dev.gyre.protocol.message.Rebalance;
import dev.gyre.protocol.message.Recover;
import dev.gyre.protocol.message.ReleasePartitions;
import dev.gyre.protocol.message.Request;
import dev.gyre.protocol.message.ReshapeTopic;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.protocol.message.SetOffsets;
import dev.gyre.protocol.message.Subscribe;
import dev.gyre.protocol.message.UserChange;
import dev.gyre.ring.Reshape;
import dev.gyre.testsupport.SecuredFiles;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Every kind of request, from a user with each single right. */
@Timeout(120)
class RequestRulesTest {
  private enum Who {
    NOBODY(null, null),
    TOPIC_READER(Resource.topicPrefix("t"), READ),
    TOPIC_WRITER(Resource.topicPrefix("t"), WRITE),
    TOPIC_ADMIN(Resource.topicPrefix("t"), ADMIN),
    GROUP_READER(Resource.group("g"), READ),
    GROUP_WRITER(Resource.group("g"), WRITE),
    GROUP_ADMIN(Resource.group("g"), ADMIN),
    WATCHER(Resource.CLUSTER, READ),
    OPERATOR(Resource.CLUSTER, ADMIN),
    BUILT_IN(null, null),
    BROKER(null, null);

    final Resource resource;
    final Right right;

    Who(Resource resource, Right right) {
      this.resource = resource;
      this.right = right;
    }
  }

  private static final Set<Who> ALL = EnumSet.allOf(Who.class);
  private static final Set<Who> SEE_TOPIC =
      only(Who.TOPIC_READER, Who.TOPIC_WRITER, Who.TOPIC_ADMIN, Who.WATCHER, Who.OPERATOR);
  private static final Set<Who> SEE_GROUP =
      only(Who.GROUP_READER, Who.GROUP_WRITER, Who.GROUP_ADMIN, Who.WATCHER, Who.OPERATOR);

  @TempDir static Path root;
  private static Tenants tenants;
  private static PartitionRef partition;
  private static Address leader;
  private static Address coordinator;
  private static final Map<Who, ClusterLink> LINKS = new EnumMap<>(Who.class);

  @BeforeAll
  static void start() throws Exception {
    tenants = new Tenants(root);
    for (Who who : Who.values()) {
      Tenants.User user =
          switch (who) {
            case BUILT_IN -> tenants.new User("admin", SecuredFiles.ADMIN_PASSWORD);
            case BROKER -> tenants.new User(SecuritySettings.BROKER_USER, SecuredFiles.SECRET);
            case NOBODY -> tenants.newUser();
            default -> tenants.newUser().with(who.resource, who.right);
          };
      LINKS.put(who, user.link());
    }
    tenants.cluster.admin().createTopic("t", 1, 1, Map.of());
    tenants.cluster.fill("t", 1);
    tenants.cluster.admin().seekGroup("g", Map.of(new TopicPartition("t", 0), 0L));
    Route route = lookUp("t");
    partition = route.ref(0);
    leader = route.owner(0);
    coordinator = lookUp(Groups.TOPIC).owner(Groups.partitionOf("g"));
  }

  @AfterAll
  static void stop() throws Exception {
    LINKS.values().forEach(ClusterLink::close);
    tenants.close();
  }

  /** Those that would change something are made to fail for another reason, or to do nothing. */
  private static Map<Request<?>, Set<Who>> rules() {
    UUID member = UUID.randomUUID();
    var rules = new LinkedHashMap<Request<?>, Set<Who>>();
    BiConsumer<Set<Who>, List<Request<?>>> allow =
        (who, requests) -> requests.forEach(request -> rules.put(request, who));
    // What these list is filtered, which AccessTest shows.
    allow.accept(
        ALL,
        List.of(
            new Ping(),
            new FetchBrokers(),
            new FetchRing(),
            new FetchSettings(),
            new FetchMoves(),
            new ListTopics(0),
            new ListGroups(0),
            new ListUsers(""),
            new FetchTraffic(null),
            new FetchMetadata(List.of(), false),
            new FetchMetadata(List.of(Groups.TOPIC), true)));
    allow.accept(
        SEE_TOPIC,
        List.of(
            new FetchMetadata(List.of("t"), false),
            new FetchEpochs(List.of(partition.topicId())),
            new FetchCopies(List.of(partition)),
            new ListOffsets(List.of(partition), ListOffsets.NO_TIME, 0)));
    allow.accept(
        only(Who.TOPIC_WRITER), List.of(new Produce(List.of(new Produce.Part(partition, 0)))));
    allow.accept(
        only(Who.TOPIC_ADMIN),
        List.of(
            new CreateTopic("t", 1, 1, Map.of()),
            new AlterTopic("t2", 0, Map.of()),
            new AddPartitions("t2", 2),
            new ReshapeTopic("t2", member, Reshape.split(0, 1)),
            new Recover("t2", List.of()),
            new DeleteTopic("t2"),
            new DeleteRecords(List.of(new PartitionOffset(partition, -1)))));
    allow.accept(SEE_GROUP, List.of(new DescribeGroup("g"), new FetchOffsets("g", List.of())));
    allow.accept(
        only(Who.GROUP_READER),
        List.of(
            new JoinGroup(
                "g", member, 1, true, new JoinGroup.Profile("m", List.of(), 1, 1), List.of()),
            new Heartbeat("g", member),
            new CommitOffsets("g", member, List.of()),
            new ReleasePartitions("g", member, List.of()),
            new LeaveGroup("g", member),
            new SetOffsets("g", List.of(), true)));
    allow.accept(only(Who.GROUP_WRITER), List.of(new SetOffsets("g", List.of(), false)));
    allow.accept(only(Who.GROUP_ADMIN), List.of(new DeleteGroup("g")));
    allow.accept(only(Who.WATCHER, Who.OPERATOR), List.of(new PlanRebalance(RingChange.NONE)));
    allow.accept(
        only(Who.OPERATOR),
        List.of(
            new AlterSettings(Map.of("no-such", "setting")),
            new Rebalance(RingChange.NONE, "no speed"),
            new PauseMoves(false),
            new FetchUser("absent"),
            new UserChange.SetLogin("absent", "", false),
            new UserChange.SetAcls("absent", List.of(), true),
            new UserChange.SetQuotas("absent", 0, 0),
            new UserChange.Delete("absent")));
    allow.accept(Set.of(Who.BROKER), List.of(new CatchUp()));
    return rules;
  }

  @Test
  void everyKindOfRequestIsInTheTable() throws Exception {
    Path code = Path.of(Request.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    String name = Request.class.getPackageName();
    var kinds = new HashSet<Class<?>>();
    try (FileSystem jar = Files.isDirectory(code) ? null : FileSystems.newFileSystem(code);
        Stream<Path> files =
            Files.list((jar == null ? code : jar.getPath("/")).resolve(name.replace('.', '/')))) {
      for (Path file : files.toList()) {
        kinds.add(Class.forName(name + "." + file.getFileName().toString().replace(".class", "")));
      }
    }
    kinds.removeIf(kind -> kind.isInterface() || !Request.class.isAssignableFrom(kind));
    assertThat(rules().keySet().stream().<Class<?>>map(Object::getClass)).hasSameElementsAs(kinds);
  }

  @Test
  void eachIsServedToThoseWhoHaveItsRightAndToNoOthers() {
    rules()
        .forEach(
            (request, allowed) ->
                assertThat(ALL.stream().filter(who -> isServed(who, request)))
                    .as("those who may %s", request)
                    .hasSameElementsAs(allowed));
  }

  @Test
  void recordsGoToReadersAndCopiesToBrokers() {
    assertThat(
            ALL.stream()
                .filter(who -> answerTo(who, new Subscribe(1, partition, 0)) instanceof Delivery))
        .hasSameElementsAs(only(Who.TOPIC_READER));
    for (Who who : Set.of(Who.TOPIC_READER, Who.BUILT_IN)) {
      assertThat(answerTo(who, new ReadCopy(2, partition, 0, 0, 0)))
          .asString()
          .contains("FORBIDDEN", "Only brokers");
      assertThat(answerTo(who, new FromFollower.Echo(1)))
          .asString()
          .contains("FORBIDDEN", "Only brokers");
    }
    assertThat(answerTo(Who.BROKER, new ReadCopy(2, partition, 0, 0, 0)))
        .asString()
        .doesNotContain("FORBIDDEN");
  }

  @Test
  void theIdOfAHiddenTopicIsAsGoodAsAMadeUpOne() {
    var madeUp = new PartitionRef(UUID.randomUUID(), 0);
    List<Function<PartitionRef, Request<?>>> requests =
        List.of(
            ref -> new Produce(List.of(new Produce.Part(ref, 0))),
            ref -> new ListOffsets(List.of(ref), ListOffsets.NO_TIME, 0),
            ref -> new DeleteRecords(List.of(new PartitionOffset(ref, 0))),
            ref -> new FetchEpochs(List.of(ref.topicId())),
            ref -> new FetchTraffic(ref.topicId()),
            ref -> new FetchOffsets("g", List.of(ref)));
    for (var request : requests) {
      assertThat(ask(Who.GROUP_READER, request.apply(partition)))
          .isEqualTo(ask(Who.GROUP_READER, request.apply(madeUp)));
    }
    assertThat(answerTo(Who.GROUP_READER, new Subscribe(3, partition, 0)))
        .isEqualTo(answerTo(Who.GROUP_READER, new Subscribe(3, madeUp, 0)));
  }

  private static boolean isServed(Who who, Request<?> request) {
    Control reply = ask(who, request);
    // The broker that is asked about the partition does lead it.
    boolean isHidden = !(request instanceof ListGroups) && reply.toString().contains("NOT_LEADER");
    return !isHidden
        && !reply.toString().contains("FORBIDDEN")
        && !reply.equals(new FetchEpochs.Reply(List.of(-1L)))
        && !(reply instanceof FetchCopies.Reply copies && copies.bytes().equals(List.of(0L)));
  }

  private static Control ask(Who who, Request<?> request) {
    ClusterLink link = LINKS.get(who);
    return link.once(
        Deadline.after(Duration.ofSeconds(60)),
        () ->
            link.connection(request instanceof GroupRequest ? coordinator : leader)
                .thenCompose(connection -> connection.request(request))
                .handle(
                    (reply, failure) ->
                        failure == null ? reply : Failure.of(GyreException.from(failure))));
  }

  /** What the broker first pushes after a one-way message, or why it closes the connection. */
  private static Control answerTo(Who who, Control message) {
    ClusterLink link = LINKS.get(who);
    var answer = new CompletableFuture<Control>();
    link.onPush(
        (from, frame) -> {
          frame.payload().release();
          answer.complete(frame.message());
          from.close("it has answered");
        });
    return link.once(
        Deadline.after(Duration.ofSeconds(60)),
        () ->
            link.connection(leader)
                .thenCompose(
                    connection -> {
                      connection.closed().thenAccept(cause -> answer.complete(Failure.of(cause)));
                      connection.send(new Credit(1 << 20));
                      connection.send(message);
                      return answer;
                    }));
  }

  private static Route lookUp(String topic) {
    ClusterLink link = LINKS.get(Who.BUILT_IN);
    return link.retry(Deadline.after(Duration.ofSeconds(60)), () -> link.lookUp(topic, false));
  }

  /** These, and those who have every right. */
  private static Set<Who> only(Who... some) {
    Set<Who> all = EnumSet.of(Who.BUILT_IN, Who.BROKER);
    all.addAll(List.of(some));
    return all;
  }
}
