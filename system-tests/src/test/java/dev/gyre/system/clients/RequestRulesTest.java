package dev.gyre.system.clients;

import static dev.gyre.system.clients.RequestRules.ALL;
import static dev.gyre.system.clients.RequestRules.only;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.settings.SecuritySettings;
import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.Route;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.Credit;
import dev.gyre.protocol.message.DeleteRecords;
import dev.gyre.protocol.message.Delivery;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.FetchCopies;
import dev.gyre.protocol.message.FetchEpochs;
import dev.gyre.protocol.message.FetchOffsets;
import dev.gyre.protocol.message.FetchTraffic;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.GroupRequest;
import dev.gyre.protocol.message.ListGroups;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.PartitionOffset;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce;
import dev.gyre.protocol.message.ReadCopy;
import dev.gyre.protocol.message.Request;
import dev.gyre.protocol.message.Subscribe;
import dev.gyre.system.clients.RequestRules.Who;
import dev.gyre.testsupport.SecuredFiles;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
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
    assertThat(RequestRules.about(partition).keySet().stream().<Class<?>>map(Object::getClass))
        .hasSameElementsAs(kinds);
  }

  @Test
  void eachIsServedToThoseWhoHaveItsRightAndToNoOthers() {
    RequestRules.about(partition)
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
}
