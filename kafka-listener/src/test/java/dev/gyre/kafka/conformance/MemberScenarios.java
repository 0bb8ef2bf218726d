package dev.gyre.kafka.conformance;

import static dev.gyre.kafka.conformance.Requests.bytes;
import static dev.gyre.kafka.conformance.Requests.describe;
import static dev.gyre.kafka.conformance.Scenario.inEveryVersion;
import static dev.gyre.kafka.conformance.Scenario.once;

import java.io.IOException;
import java.util.List;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

final class MemberScenarios {
  static final List<Scenario> ALL =
      List.of(
          inEveryVersion(ApiKeys.JOIN_GROUP, "members gather", MemberScenarios::gathering),
          inEveryVersion(ApiKeys.JOIN_GROUP, "bad joins are refused", MemberScenarios::badJoins),
          once("the method that most prefer wins", MemberScenarios::election),
          inEveryVersion(ApiKeys.SYNC_GROUP, "the leader divides", MemberScenarios::division),
          inEveryVersion(
              ApiKeys.HEARTBEAT, "heartbeats tell the phase", MemberScenarios::heartbeats),
          inEveryVersion(ApiKeys.LEAVE_GROUP, "members leave", MemberScenarios::leaving),
          inEveryVersion(ApiKeys.JOIN_GROUP, "a restart disturbs nobody", MemberScenarios::restart)
              .from(5),
          once("instances are fenced and removed", MemberScenarios::fencing),
          once("a silent member is evicted", MemberScenarios::sessionTimeout),
          once("a member that does not join again is evicted", MemberScenarios::rebalanceTimeout),
          once("a leader that does not divide is evicted", MemberScenarios::idleLeader));

  private static final int SHORT_MILLIS = 5000;

  private MemberScenarios() {}

  private static void gathering(Trial trial) throws IOException {
    var a = new Member(trial, "a");
    var b = new Member(trial, "b");
    Member.form(a, b);
    b.join();
    trial.ask("an unchanged follower starts no rebalance", a.heartbeat());
    b.wishes = bytes("other wishes");
    rejoin(b, a);
    a.join();
    trial.ask("a divides", a.sync(a, b));
    rejoin(a, b);
  }

  private static void badJoins(Trial trial) throws IOException {
    var b = new Member(trial, "b");
    trial.refused("an id in no group", b.joining().setMemberId("nobody"));
    trial.refused("no group", b.joining().setGroupId(""));
    trial.refused("a short session", b.joining().setSessionTimeoutMs(999));
    trial.refused("a long session", b.joining().setSessionTimeoutMs(1_800_001));
    trial.refused("no kind", b.joining().setProtocolType(""));
    var a = new Member(trial, "a");
    Member.form(a);
    trial.refused("an unknown id", b.joining().setMemberId("nobody"));
    trial.refused("another kind", b.joining().setProtocolType("others"));
    b.methods = List.of("sticky");
    trial.refused("no method in common", b.joining());
    b.methods = List.of();
    trial.refused("no method", b.joining());
    trial.ask("the group is undisturbed", a.heartbeat());
  }

  private static void election(Trial trial) throws IOException {
    var a = new Member(trial, "a");
    var b = new Member(trial, "b");
    var c = new Member(trial, "c");
    a.methods = List.of("range", "sticky");
    b.methods = List.of("range", "sticky");
    c.methods = List.of("own", "sticky");
    Member.form(a, b, c);
    trial.ask("describe", describe(trial.name));
  }

  private static void division(Trial trial) throws IOException {
    var a = new Member(trial, "a");
    var b = new Member(trial, "b");
    trial.refused("no such group", a.sync().setMemberId("nobody"));
    trial.refused("no group", a.sync().setGroupId(""));
    Member.form(a, b);
    trial.ask("again, which changes nothing", a.sync(b));
    trial.refused("stale", a.sync().setGenerationId(1));
    trial.refused("unknown", a.sync().setMemberId("nobody"));
    if (trial.version(ApiKeys.SYNC_GROUP) >= 5) {

      trial.refused("another kind", b.sync().setProtocolType("others"));
      trial.refused("another method", b.sync().setProtocolName("sticky"));
    }
    a.beginJoin();
    b.awaitRebalance();
    trial.refused("while gathering", b.sync());
    b.join();
    a.endJoin();
    Line early = trial.begin(b.sync());
    trial.ask("a leaves b out", a.sync(a));
    trial.granted("b has waited", early);
    rejoin(a, b);
    Line overtaken = trial.begin(b.sync());
    trial.ask("a leaves instead", a.leave());
    trial.refused("b has waited in vain", overtaken);
  }

  private static void heartbeats(Trial trial) throws IOException {
    var a = new Member(trial, "a");
    trial.refused("no such group", a.heartbeat().setMemberId("nobody"));
    trial.refused("no group", a.heartbeat().setGroupId(""));
    a.join();
    trial.ask("dividing", a.heartbeat());
    trial.ask("sync", a.sync(a));
    trial.ask("stable", a.heartbeat());
    trial.refused("stale", a.heartbeat().setGenerationId(0));
    trial.refused("unknown", a.heartbeat().setMemberId("nobody"));
    new Member(trial, "b").beginJoin();
    a.awaitRebalance();
    trial.refused("gathering", a.heartbeat());
    trial.refused("stale while gathering", a.heartbeat().setGenerationId(0));
  }

  private static void leaving(Trial trial) throws IOException {
    var a = new Member(trial, "a");
    var b = new Member(trial, "b");
    var c = new Member(trial, "c");
    c.id = "nobody";
    trial.refused("no such group", c.leave());
    trial.refused("no group", c.leave().setGroupId(""));
    Member.form(a, b);
    trial.refused("unknown", c.leave());
    c.id =
        trial
            .<JoinGroupResponseData>refused("c is given an id", c.joining().setMemberId(""))
            .memberId();
    trial.ask("c leaves before it has joined", c.leave());
    trial.ask("the leader leaves", a.leave());
    trial.refused("again", a.leave());
    trial.refused("b hears of it", b.heartbeat());
    b.join();
    trial.ask("the last leaves", b.leave());
    trial.ask("describe", describe(trial.name));
    new Member(trial, "d").join();
  }

  private static void restart(Trial trial) throws IOException {
    Member a = Member.instance(trial, "a");
    Member b = Member.instance(trial, "b");
    Member.form(a, b);
    for (Member old : List.of(b, a)) {
      Member next = Member.instance(trial, old.instance);
      next.join();
      if (old == a && trial.version(ApiKeys.JOIN_GROUP) < 9) {
        trial.differs(Difference.FORMER_LEADER, "leader", "former-a-#3", "a-#0");
      }
      trial.ask("it has the same part", next.sync());
      trial.ask("and the group is stable", next.heartbeat());
      trial.refused("the old process joins", old.joining());
    }
    trial.ask("describe", describe(trial.name));
  }

  private static void fencing(Trial trial) throws IOException {
    String topic = trial.topic(1);
    Member a = Member.instance(trial, "a");
    Member old = Member.instance(trial, "b");
    Member.form(a, old);
    Member b = Member.instance(trial, "b");
    b.join();
    trial.refused("heartbeat", old.heartbeat());
    trial.refused("sync", old.sync());
    trial.refused("commit", old.commit(topic, 0, 1, ""));
    trial.refused("leave", old.leave());
    trial.refused("an unknown instance", a.heartbeat().setGroupInstanceId("c"));
    trial.refused("which cannot be removed", Member.instance(trial, "c").leave());
    b.wishes = bytes("other wishes");
    Line waiting = trial.begin(b.joining());
    a.awaitRebalance();
    Member third = Member.instance(trial, "b");
    third.beginJoin();
    trial.refused("a join that was waiting", waiting);
    a.join();
    third.endJoin();
    trial.ask("removed by its name alone", Member.instance(trial, "b").leave());
    trial.refused("it is gone", third.heartbeat());
    a.join();
  }

  private static void sessionTimeout(Trial trial) throws IOException {
    var a = new Member(trial, "a");
    var b = new Member(trial, "b");
    b.sessionMillis = SHORT_MILLIS;
    Member.form(a, b);
    a.awaitRebalance();
    a.join();
    trial.refused("b is gone", b.heartbeat());
  }

  private static void rebalanceTimeout(Trial trial) throws IOException {
    var a = new Member(trial, "a");
    var b = new Member(trial, "b");
    Member c = Member.instance(trial, "c");
    List.of(a, b, c).forEach(member -> member.rebalanceMillis = SHORT_MILLIS);
    Member.form(a, b, c);
    a.join();
    trial.refused("b is gone", b.heartbeat());
    trial.refused("an instance is only behind", c.heartbeat());
  }

  private static void idleLeader(Trial trial) throws IOException {
    var a = new Member(trial, "a");
    var b = new Member(trial, "b");
    List.of(a, b).forEach(member -> member.rebalanceMillis = SHORT_MILLIS);
    Member.form(a, b);
    rejoin(a, b);
    trial.refused("b waits for its part", b.sync());
    trial.refused("a is gone", a.heartbeat());
    b.join();
  }

  private static void rejoin(Member first, Member second) throws IOException {
    first.beginJoin();
    second.awaitRebalance();
    second.join();
    first.endJoin();
  }
}
