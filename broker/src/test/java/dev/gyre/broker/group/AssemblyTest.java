package dev.gyre.broker.group;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.group.Assemblies.Caller;
import dev.gyre.broker.group.Assemblies.Mark;
import dev.gyre.broker.group.Assemblies.Part;
import dev.gyre.broker.group.Assemblies.Summary;
import dev.gyre.broker.group.Assemblies.Welcome;
import dev.gyre.broker.group.Generation.Participant;
import dev.gyre.broker.group.Generation.Phase;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.LeaveGroup;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.ring.Lineage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AssemblyTest {
  private static final Catalog.Topic ORDERS =
      new Catalog.Topic("orders", new UUID(1, 1), Lineage.of(1));
  private static final PartitionRef FIRST = new PartitionRef(ORDERS.id(), 0);
  private static final int SESSION_TICKS = 10;
  private static final int GATHER_TICKS = 30;

  private final PretendLog log = new PretendLog();
  private final Client a = new Client("a", null);
  private final Client b = new Client("b", null);
  private Coordinator coordinator = takeOver();

  @Test
  void nobodyIsWelcomedBeforeTheGenerationIsCommitted() {
    var welcome = new CompletableFuture<Welcome>();
    coordinator.onRequest(
        all -> all.join("g", "consumer", a.participant(), true, welcome), welcome);
    coordinator.flush();
    assertThat(welcome).isNotDone();

    log.settle(coordinator);
    assertThat(welcome).isCompleted();
  }

  @Test
  void silenceEvictsAfterTheSession() {
    form(a, b);
    tick(SESSION_TICKS, a);
    assertThat(ids()).containsExactly("a", "b");

    tick(1, a);
    assertRefused(a.heartbeat(), ErrorCode.REBALANCING);
    assertRefused(b.heartbeat(), ErrorCode.NOT_MEMBER);
  }

  @Test
  void oneThatOnlySendsHeartbeatsIsLeftBehindAndOneThatWaitsNeedsNone() {
    form(a, b);
    CompletableFuture<Welcome> welcome = a.join();
    tick(GATHER_TICKS, b);
    assertThat(welcome).isNotDone();

    tick(1, b);
    assertThat(welcome).isCompleted();
    assertThat(ids()).containsExactly("a");
  }

  @Test
  void aLeaderThatNeverDividesIsEvicted() {
    gather(a, b);
    CompletableFuture<Part> part = b.sync();
    tick(GATHER_TICKS, a);
    assertThat(part).isNotDone();

    tick(1, a);
    assertRefused(part, ErrorCode.REBALANCING);
    assertThat(ids()).containsExactly("b");
  }

  @Test
  void anInstanceThatMissesAGatheringKeepsItsSeatButNotTheLead() {
    var instance = new Client("first", "i");
    form(instance, b);
    b.wishes = text("more");
    b.join();
    tick(GATHER_TICKS + 1, instance);

    assertThat(ids()).containsExactly("first", "b");
    assertThat(generation().leader()).isEqualTo("b");
    assertRefused(instance.heartbeat(), ErrorCode.STALE_GENERATION);
  }

  @Test
  void aRestartedInstanceTakesOverItsPartAndItsOldProcessStaysFenced() {
    var old = new Client("old", "i");
    var restarted = new Client("new", "i");
    form(old, b);
    assertThat(restarted.join()).isCompleted();
    coordinator = takeOver();

    assertThat(restarted.sync().join().bytes()).isEqualTo(text("old"));
    assertThat(generation().leader()).isEqualTo("new");
    assertThat(b.heartbeat()).isCompleted();
    assertRefused(old.commit(1), ErrorCode.FENCED);
  }

  @Test
  void aSuccessorKeepsTheGenerationAndItsPartsAndGivesAWholeSession() {
    form(a, b);
    a.commit(5);
    Generation before = generation();
    tick(SESSION_TICKS);
    coordinator = takeOver();
    tick(SESSION_TICKS);

    assertThat(generation()).isEqualTo(before);
    assertThat(b.sync().join().bytes()).isEqualTo(text("b"));
    assertThat(offsets()).containsExactly(Map.entry(FIRST, mark(5)));
  }

  @Test
  void aSuccessorGathersAgainIfTheWorkWasNotDividedAndNumbersOn() {
    gather(a, b);
    int number = a.generation;
    CompletableFuture<Part> waiting = b.sync();
    coordinator.end();
    assertRefused(waiting, ErrorCode.NOT_LEADER);

    coordinator = takeOver();
    assertRefused(a.sync(a, b), ErrorCode.REBALANCING);
    b.join();
    a.join();
    assertThat(a.generation).isEqualTo(number + 1);
  }

  @Test
  void anEmptyGroupKeepsItsNumber() {
    form(a);
    this.<Done>ask((all, reply) -> all.leave("g", "a", null, reply));
    coordinator = takeOver();
    assertThat(generation().phase()).isEqualTo(Phase.EMPTY);

    b.join();
    assertThat(b.generation).isEqualTo(a.generation + 2);
  }

  @Test
  void aGroupHasMembersOfOneKindAtATime() {
    var own =
        new JoinGroup(
            "g",
            new UUID(2, 2),
            1,
            false,
            new JoinGroup.Profile("m", List.of("orders"), 1000, 1000),
            List.of("orders"));
    assertThat(askAsOwn(own)).isCompleted();
    assertRefused(a.join(), ErrorCode.INCOMPATIBLE_MEMBER);
    assertRefused(a.commit(5), ErrorCode.NOT_MEMBER);

    askAsOwn(new LeaveGroup("g", own.member()));
    form(a);
    coordinator = takeOver();
    assertRefused(askAsOwn(own), ErrorCode.INCOMPATIBLE_MEMBER);

    tick(SESSION_TICKS + 1);
    assertThat(askAsOwn(own)).isCompleted();
  }

  @Test
  void membersThatAreStillGatheringCountAgainstTheMemoryOfAllGroups() {
    assertThat(joinLargeBehindAnother("g")).isNotDone();
    assertThat(joinLargeBehindAnother("h")).isNotDone();
    assertRefused(joinLargeBehindAnother("i"), ErrorCode.LIMIT_EXCEEDED);

    this.<Done>ask((all, reply) -> all.leave("g", "large", null, reply));
    assertThat(joinLargeBehindAnother("j")).isNotDone();
  }

  private CompletableFuture<Welcome> joinLargeBehindAnother(String group) {
    var large = new Client("large", null);
    large.wishes = new Opaque(new byte[6 << 20]);
    this.<Welcome>ask((all, reply) -> all.join(group, "consumer", a.participant(), true, reply));
    return ask((all, reply) -> all.join(group, "consumer", large.participant(), true, reply));
  }

  private Coordinator takeOver() {
    return log.takeOver(Catalog.of(List.of(ORDERS)));
  }

  private void gather(Client leader, Client... others) {
    leader.join();
    Stream.of(others).forEach(Client::join);
    leader.join();
  }

  private void form(Client leader, Client... others) {
    gather(leader, others);
    assertThat(
            leader.sync(Stream.concat(Stream.of(leader), Stream.of(others)).toArray(Client[]::new)))
        .isCompleted();
    Stream.of(others).forEach(Client::sync);
  }

  private void tick(int ticks, Client... alive) {
    for (int i = 0; i < ticks; i++) {
      Stream.of(alive).forEach(Client::heartbeat);
      coordinator.onTick();
      log.settle(coordinator);
    }
  }

  private <R> CompletableFuture<R> ask(BiConsumer<Assemblies, CompletableFuture<R>> request) {
    var reply = new CompletableFuture<R>();
    coordinator.onRequest(all -> request.accept(all, reply), reply);
    log.settle(coordinator);
    return reply;
  }

  private CompletableFuture<Control> askAsOwn(Control request) {
    var reply = new CompletableFuture<Control>();
    coordinator.onRequest(Contact.NOBODY, request, reply);
    log.settle(coordinator);
    return reply;
  }

  private Generation generation() {
    return this.<Optional<Summary>>ask((all, reply) -> all.describe("g", reply))
        .join()
        .orElseThrow()
        .generation();
  }

  private List<String> ids() {
    return generation().members().stream().map(Participant::id).toList();
  }

  private Map<PartitionRef, Mark> offsets() {
    return this.<Map<PartitionRef, Mark>>ask((all, reply) -> all.offsets("g", reply)).join();
  }

  private static Mark mark(long offset) {
    return new Mark(FIRST, offset, 3, "note");
  }

  private static Opaque text(String text) {
    return new Opaque(text.getBytes(UTF_8));
  }

  private static void assertRefused(CompletableFuture<?> reply, ErrorCode code) {
    assertThatThrownBy(() -> reply.getNow(null)).cause().hasFieldOrPropertyWithValue("code", code);
  }

  private final class Client {
    final String id;
    final String instance;
    Opaque wishes = Opaque.EMPTY;
    int generation = -1;

    Client(String id, String instance) {
      this.id = id;
      this.instance = instance;
    }

    Participant participant() {
      return new Participant(
          id,
          instance,
          "client",
          "here",
          100 * SESSION_TICKS,
          100 * GATHER_TICKS,
          List.of(new Generation.Method("range", wishes)),
          Opaque.EMPTY);
    }

    CompletableFuture<Welcome> join() {
      CompletableFuture<Welcome> welcome =
          ask((all, reply) -> all.join("g", "consumer", participant(), generation < 0, reply));
      welcome.thenAccept(given -> generation = given.generation().number());
      return welcome;
    }

    /** Each one's part is its id. */
    CompletableFuture<Part> sync(Client... given) {
      Map<String, Opaque> parts =
          Stream.of(given).collect(Collectors.toMap(one -> one.id, one -> text(one.id)));
      return ask((all, reply) -> all.sync("g", caller(), null, null, parts, reply));
    }

    CompletableFuture<Done> heartbeat() {
      return ask((all, reply) -> all.heartbeat("g", caller(), reply));
    }

    CompletableFuture<Done> commit(long offset) {
      return ask((all, reply) -> all.commit("g", caller(), List.of(mark(offset)), reply));
    }

    private Caller caller() {
      return new Caller(id, instance, generation);
    }
  }
}
