package dev.gyre.broker.simulation;

import dev.gyre.broker.replication.Answer;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.ring.Lineage;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * What the clients of one partition share: they find its leader in any broker's view, keep one
 * connection to it, and give that up when answers take too long.
 */
abstract class Client {
  final World world;
  final History history;
  final PartitionRef partition;
  final int host;

  /** The time between two looks at what there is to do, on average. */
  long interval = 20 * Clock.MILLI;

  long patience = 30 * Clock.SECOND;

  private PartitionNode route;
  private Connection connection;
  private int unanswered;
  private long lastHeard;
  private boolean lookDue;

  record Connection(FakeBroker broker, Wires.Pipe out, Wires.Pipe back) {}

  /** Runs on the broker. What it hands to {@code reply} runs on the client, if it gets there. */
  interface Request {
    void serve(FakeBroker broker, Consumer<Runnable> reply);
  }

  Client(World world, History history, int host) {
    this.world = world;
    this.history = history;
    this.host = host;
    partition = history.partition;
    world.clients.add(this);
  }

  abstract boolean isDone();

  /** Sends what is due, on an open connection. */
  abstract void act();

  /** No answer will come for what was sent. */
  void onDisconnect() {}

  /** It has found that it is done, and sleeps until it is woken. */
  void onRest() {}

  /** It has asked a broker who leads. */
  void onLookUp(ClusterState state) {}

  /** What a broker with this state tells clients of the topic. */
  final Lineage lineageIn(ClusterState state) {
    Stored<TopicNode> topic = state.topics().get(partition.topicId());
    return state.lineageOf(topic.node());
  }

  final void wake() {
    if (!lookDue) {
      lookDue = true;
      world.clock.after(world.dice.upTo(2 * interval), this::look);
    }
  }

  /** Null while it has none. */
  final Connection connection() {
    return connection;
  }

  final int unanswered() {
    return unanswered;
  }

  final void send(Request request) {
    Connection used = connection;
    if (unanswered++ == 0) {
      lastHeard = world.clock.now();
    }
    Consumer<Runnable> reply =
        answer ->
            used.back.send(
                () -> {
                  if (used == connection) {
                    unanswered--;
                    lastHeard = world.clock.now();
                    answer.run();
                  }
                });
    used.out.send(() -> used.broker.life.run(() -> request.serve(used.broker, reply)));
  }

  /** What it has sent may still reach the broker. */
  final void disconnect() {
    connection = null;
    unanswered = 0;
    onDisconnect();
  }

  /** Asks a broker for the end, on its appender, and checks the answer as it is given. */
  final void confirmEnd(FakeBroker broker, LongConsumer onEnd, Runnable onRefusal) {
    broker.appender.run(
        () ->
            broker.replicator.confirmEnd(
                partition,
                answer(history.onQuestion(broker).andThen(onEnd), cause -> onRefusal.run())));
  }

  static Answer answer(LongConsumer onOffset, Consumer<GyreException> onRefusal) {
    return new Answer() {
      private boolean given;

      @Override
      public void give(long offset) {
        once();
        onOffset.accept(offset);
      }

      @Override
      public void refuse(GyreException cause) {
        once();
        onRefusal.accept(cause);
      }

      private void once() {
        if (given) {
          throw new IllegalStateException("A request was answered twice");
        }
        given = true;
      }
    };
  }

  private void look() {
    lookDue = false;
    if (connection != null
        && (connection.broker.life.isOver()
            || (unanswered > 0 && world.clock.now() - lastHeard > patience))) {
      disconnect();
    }
    if (isDone()) {
      onRest();
      return;
    }
    if (connection == null) {
      connect();
    }
    if (connection != null) {
      act();
    }
    wake();
  }

  private void connect() {
    FakeBroker asked = world.dice.pick(world.machines).broker;
    if (isInReach(asked) && asked.life.isRunning()) {
      ClusterState state = asked.membership.view().state();
      onLookUp(state);
      for (Stored<PartitionNode> seen : state.partitionsOf(history.topic)) {
        if (seen.node().index() == partition.partition()
            && (route == null || seen.node().leaderEpoch() >= route.leaderEpoch())) {
          route = seen.node();
        }
      }
    }
    FakeBroker leader =
        route == null || route.vacancy() != null ? null : world.machine(route.leader()).broker;
    if (isInReach(leader)) {
      connection =
          new Connection(
              leader, world.wires.pipe(host, leader.id), world.wires.pipe(leader.id, host));
    }
  }

  private boolean isInReach(FakeBroker broker) {
    return broker != null && broker.isServing() && world.wires.joins(host, broker.id);
  }
}
