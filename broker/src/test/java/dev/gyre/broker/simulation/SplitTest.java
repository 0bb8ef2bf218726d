package dev.gyre.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.cluster.Orders;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.ring.KeyRange;
import dev.gyre.ring.Reshape;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Splits and merges under faults, with a keyed producer, a lone reader and a group at work. */
class SplitTest extends Story {
  private static final long MIDDLE = KeyRange.whole(0).middle();

  private KeyedProducer keyed;
  private LoneReader reader;
  private FakeMember member;

  enum Kind {
    SPLIT,
    MERGE
  }

  enum Step {
    STORED,
    PLACED,
    ORDERED,
    CLOSED,
    SEALED,
    WRITTEN,
    GRANTED
  }

  enum Victim {
    CONTROLLER,
    PARENTS_LEADER,
    CHILDS_LEADER,
    ALL
  }

  @BeforeEach
  @Override
  void beginWithDefaults() {
    begin(Setup.DEFAULT.shaped(4, 1, 3).of(Setup.Kind.ELASTIC));
    Consumer<Client> tuning = client -> client.patience = Clock.SECOND;
    keyed = new KeyedProducer(world, Wires.FIRST_CLIENT, tuning);
    reader = new LoneReader(world, Wires.FIRST_CLIENT, tuning);
    world.createGroupTopic();
    member = new FakeMember(world, Wires.FIRST_CLIENT);
    tuning.accept(member);
    keyed.produce(20);
    untilAllIsHandled();
  }

  @AfterEach
  @Override
  void recover() {
    member.leave();
    super.recover();
    world.keys.checkAllStored();
    reader.checkAllRead();
  }

  static Stream<Arguments> deaths() {
    return Stream.of(Kind.values())
        .flatMap(
            kind ->
                Stream.of(Step.values())
                    .flatMap(
                        step ->
                            Stream.of(Victim.values())
                                // Until it is placed, a child has no leader.
                                .filter(
                                    victim -> step != Step.STORED || victim != Victim.CHILDS_LEADER)
                                .map(victim -> Arguments.of(kind, step, victim))));
  }

  @ParameterizedTest
  @MethodSource("deaths")
  void aReshapeOutlivesADeathAfterAnyStep(Kind kind, Step step, Victim victim) {
    Reshape reshape = Reshape.split(0, MIDDLE);
    if (kind == Kind.MERGE) {
      order(reshape);
      keyed.produce(20);
      untilAllIsHandled();
      reshape = world.shape.mergeOf(1, 2);
    }
    History parent = world.partitions.get(reshape.parents().get(0));
    int born = world.partitions.size();
    keyed.produce(20);
    until(() -> parent.leader().logs.copy(parent.partition).state.endOffset() > parent.end());
    order(reshape);
    History child = world.partitions.get(born);
    until(
        () -> {
          if (step == Step.WRITTEN && isAllSent()) {
            keyed.produce(6);
          }
          return hasReached(step, parent, child);
        });

    List<Machine> dead =
        switch (victim) {
          case CONTROLLER -> List.of(world.machine(world.state().controller().node().broker()));
          case PARENTS_LEADER -> List.of(world.machine(parent.node.leader()));
          case CHILDS_LEADER -> List.of(world.machine(child.node.leader()));
          case ALL -> world.machines;
        };
    dead.forEach(machine -> machine.cutPower(0));
    keyed.produce(20);
    if (victim == Victim.ALL) {
      pass(1_000);
      dead.forEach(Machine::start);
    }

    untilAllIsHandled();
    assertThat(parent.descent.storedEnd()).isEqualTo(parent.end()).isPositive();
    keyed.produce(20);
    untilAllIsHandled();
    assertThat(child.end()).isPositive();
  }

  private void order(Reshape reshape) {
    world.order(Orders.reshape(world.topic(), reshape));
  }

  private boolean isAllSent() {
    return world.clients.stream().filter(Sender.class::isInstance).allMatch(Client::isDone);
  }

  private void untilAllIsHandled() {
    until(
        () ->
            isAllSent()
                && member.settledShare() != null
                && member.settledShare().stream()
                    .map(PartitionRef::partition)
                    .collect(Collectors.toSet())
                    .equals(Set.copyOf(world.shape.leaves())));
    world.partitions.forEach(world.audit::checkAllHandled);
    reader.wake();
  }

  private boolean hasReached(Step step, History parent, History child) {
    return switch (step) {
      case STORED -> true;
      case PLACED -> child.node != null;
      case ORDERED -> parent.node.seal() != null;
      case CLOSED ->
          parent
                  .leader()
                  .membership
                  .view()
                  .state()
                  .partitionsOf(world.topic())
                  .get(parent.partition.partition())
                  .node()
                  .seal()
              != null;
      case SEALED -> parent.descent.storedEnd() >= 0;
      case WRITTEN -> child.end() > 0;
      case GRANTED ->
          member.claims().stream().anyMatch(claim -> claim.partition().equals(child.partition));
    };
  }
}
