package dev.gyre.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.Claim;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A group of two members on two partitions, when its coordinator or a member fails. */
class GroupTest extends Story {
  private FakeMember first;
  private FakeMember second;

  @BeforeEach
  void beginWithTwoMembers() {
    begin(Setup.DEFAULT.shaped(3, 2, 3));
    world.createGroupTopic();
    first = join();
    write(3);
    until(() -> owns(first, 2));
    second = join();
    until(() -> owns(first, 1) && owns(second, 1));
  }

  @AfterEach
  @Override
  void recover() {
    first.leave();
    second.leave();
    super.recover();
  }

  @Test
  void membersKeepTheirClaimsThroughAPowerCutLongerThanTheirSessions() {
    List<Set<Claim>> claims = List.of(first.claims(), second.claims());
    producer.produce(5);
    until(() -> history.committed.size() > 5);

    world.machines.forEach(machine -> machine.cutPower(0));
    pass(30_000);
    world.machines.forEach(Machine::start);
    write(1);
    until(() -> owns(first, 1) && owns(second, 1));

    assertThat(List.of(first.claims(), second.claims())).isEqualTo(claims);
    assertThat(world.seen(Sight.HANDLED_TWICE)).isZero();
    world.audit.checkAllHandled(history);
  }

  @Test
  void idleMembersLeaveACoordinatorThatOnlyTheyCanReach() {
    Machine deposed = world.groups.leader().machine;
    cutFromPeers(deposed);
    cut(deposed.id, Wires.ZOOKEEPER);

    pass(20_000);

    assertThat(deposed.broker.leads(world.groups.partition)).isTrue();
    assertThat(List.of(first, second))
        .allMatch(member -> member.connection().broker() == world.groups.leader());
    assertThat(world.seen(Sight.MEMBER_EVICTED)).isZero();
  }

  @Test
  void aCoordinatorWhoseDiskHangsEvictsNobody() {
    Runnable unhang = lasting(world.groups.leader().machine.hangDisk(false));
    producer.produce(1);
    pass(20_000);
    unhang.run();
    write(1);
    until(() -> owns(first, 1) && owns(second, 1));

    assertThat(world.seen(Sight.MEMBER_EVICTED)).isZero();
  }

  @Test
  void aFrozenMembersUncommittedRecordsAreHandledAgainAndItsLateCommitIsRefused() {
    FakeMember owner = first.settledShare().contains(history.partition) ? first : second;
    FakeMember heir = owner == first ? second : first;
    long committed = history.end();
    owner.commitChance = 0;
    write(2);
    pass(500);
    long uncommitted = history.end() - committed;
    UUID evicted = owner.id();
    Runnable thaw = lasting(owner.life.pause());
    write(1);
    until(() -> owns(heir, 2));

    owner.commitChance = 1;
    thaw.run();
    until(() -> !owner.id().equals(evicted));

    assertThat(world.seen(Sight.HANDLED_TWICE)).isGreaterThanOrEqualTo(uncommitted);
    assertThat(world.audit.stored(history.partition)).isEqualTo(Bookmark.at(history.end()));
  }

  @Test
  void aMemberThatKeepsARevokedPartitionIsEvicted() {
    second.leave();
    first.leave();
    until(() -> first.isDone() && second.isDone());
    first = join();
    first.stubborn = true;
    until(() -> owns(first, 2));

    second = join();
    until(() -> !second.claims().isEmpty());

    assertThat(world.seen(Sight.MEMBER_EVICTED)).isEqualTo(1);
  }

  private FakeMember join() {
    var member = new FakeMember(world, Wires.FIRST_CLIENT);
    member.patience = Clock.SECOND;
    return member;
  }

  private static boolean owns(FakeMember member, int partitions) {
    return member.settledShare() != null && member.settledShare().size() == partitions;
  }
}
