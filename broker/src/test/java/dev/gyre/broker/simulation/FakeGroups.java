package dev.gyre.broker.simulation;

import dev.gyre.broker.group.Catalog;
import dev.gyre.broker.group.Contact;
import dev.gyre.broker.group.Coordinator;
import dev.gyre.broker.group.GroupLog;
import dev.gyre.broker.group.Roster;
import dev.gyre.broker.replication.Answer;
import dev.gyre.broker.replication.Append;
import dev.gyre.broker.replication.Replicator;
import dev.gyre.broker.replication.Term;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.FetchOffsets;
import dev.gyre.protocol.message.PartitionRef;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Hosts the real {@link Coordinator} the way a broker does, and stands in for {@code GroupService},
 * {@code Tenure} and {@code LedLog}.
 */
final class FakeGroups {
  private static final long TICK = Clock.micros(Replicator.TICK);

  private final World world;
  private final FakeBroker broker;
  private final ArrayDeque<Runnable> events = new ArrayDeque<>();
  private Tenure tenure;
  private boolean ticking;

  FakeGroups(World world, FakeBroker broker) {
    this.world = world;
    this.broker = broker;
  }

  /** It ticks only while it leads, to spare a run the rest. */
  void wake() {
    if (!ticking) {
      ticking = true;
      broker.life.after(world.dice.upTo(TICK), () -> post(this::tick));
    }
  }

  void onRequest(Contact from, UUID member, Control request, CompletableFuture<Control> reply) {
    post(
        () -> {
          if (currentTenure() == null) {
            reply.completeExceptionally(World.NOT_LEADER);
          } else {
            tenure.onRequest(new Asked(from, member, request, reply));
          }
        });
  }

  void onClosed(Contact contact) {
    post(
        () -> {
          if (tenure != null) {
            tenure.onClosed(contact);
          }
        });
  }

  private void post(Runnable event) {
    events.add(event);
    if (events.size() == 1) {
      broker.life.after(world.scheduling.next(), this::takeTurn);
    }
  }

  private void takeTurn() {
    for (; !events.isEmpty(); events.remove()) {
      events.getFirst().run();
    }
    if (tenure != null && tenure.coordinator != null) {
      tenure.coordinator.flush();
    }
  }

  private void tick() {
    ticking = currentTenure() != null;
    if (ticking) {
      tenure.onTick();
      broker.life.after(TICK, () -> post(this::tick));
    }
  }

  private Tenure currentTenure() {
    if (tenure != null && tenure.term.committed().hasEnded()) {
      tenure.end();
      tenure = null;
    }
    Term term = broker.replicator.term(world.groups.partition);
    if (tenure == null && term != null) {
      tenure = new Tenure(term);
      tenure.load();
    }
    return tenure;
  }

  private record Asked(
      Contact from, UUID member, Control request, CompletableFuture<Control> reply) {}

  private final class Tenure implements GroupLog {
    private final PartitionRef partition = world.groups.partition;
    private final Term term;
    private final List<Asked> early = new ArrayList<>();

    /** By member, when the last request came that named it and was granted. */
    private final Map<UUID, Long> heard = new HashMap<>();

    private Coordinator coordinator;
    private Catalog catalog;
    private long servingSince;
    private boolean loading;

    Tenure(Term term) {
      this.term = term;
    }

    @Override
    public void append(RecordBatch batch, Answer answer) {
      ask(answer, relay -> broker.replicator.append(List.of(new Append(partition, batch, relay))));
    }

    @Override
    public void confirm(Answer answer) {
      ask(answer, relay -> broker.replicator.confirmEnd(partition, relay));
    }

    void onRequest(Asked asked) {
      if (coordinator == null) {
        early.add(asked);
        return;
      }
      long now = world.clock.now();
      if (!(asked.request instanceof FetchOffsets)) {
        asked.reply.thenRun(() -> heard.put(asked.member, now));
      }
      coordinator.onRequest(asked.from, asked.request, asked.reply);
    }

    void onClosed(Contact contact) {
      if (coordinator != null) {
        coordinator.onClosed(contact);
      }
      early.removeIf(
          asked -> asked.from == contact && asked.reply.completeExceptionally(World.NOT_LEADER));
    }

    void onTick() {
      if (coordinator != null) {
        Catalog latest = Catalog.of(broker.membership.view().state());
        if (!latest.equals(catalog)) {
          catalog = latest;
          coordinator.onTopics(latest);
        }
        world.audit.onTick(servingSince, heard);
        coordinator.onTick();
      } else if (!loading) {
        load();
      }
    }

    void end() {
      if (coordinator != null) {
        coordinator.end();
        coordinator = null;
      }
      refuseEarly(World.NOT_LEADER);
    }

    void load() {
      loading = true;
      confirm(
          Client.answer(
              end -> broker.life.after(world.diskLatency.next(), () -> post(() -> serve(end))),
              cause -> {
                loading = false;
                refuseEarly(cause);
              }));
    }

    private void serve(long end) {
      if (term.committed().hasEnded()) {
        return;
      }
      var roster = new Roster();
      broker.read(partition, 0, end).forEach(roster::load);
      if (end > 0) {
        world.count(Sight.GROUPS_RELOADED);
      }
      world.clock.note(() -> "broker %d coordinates from offset %d".formatted(broker.id, end));
      servingSince = world.clock.now();
      world.audit.onServing(term.epoch());
      catalog = Catalog.of(broker.membership.view().state());
      coordinator =
          new Coordinator(roster, Coordinator.firstSerial(term.epoch()), catalog, this, () -> 0);
      early.forEach(this::onRequest);
      early.clear();
    }

    private void refuseEarly(GyreException cause) {
      early.forEach(asked -> asked.reply.completeExceptionally(cause));
      early.clear();
    }

    private void ask(Answer answer, Consumer<Answer> question) {
      Answer relay =
          Client.answer(
              offset -> post(() -> answer.give(offset)), cause -> post(() -> answer.refuse(cause)));
      broker.appender.run(
          () -> {
            if (term.committed().hasEnded()) {
              relay.refuse(World.NOT_LEADER);
            } else {
              question.accept(relay);
            }
          });
    }
  }
}
