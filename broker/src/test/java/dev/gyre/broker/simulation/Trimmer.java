package dev.gyre.broker.simulation;

import java.util.function.LongConsumer;

/** Orders a partition's records before an offset to be deleted, until it has an answer. */
final class Trimmer extends Client {
  private boolean waiting;
  private long wanted;

  Trimmer(World world, History history, int host) {
    super(world, history, host);
  }

  void deleteBefore(long offset) {
    waiting = true;
    wanted = offset;
    history.remains.allowDeletion(offset);
    wake();
  }

  @Override
  boolean isDone() {
    return !waiting;
  }

  @Override
  void act() {
    if (unanswered() == 0) {
      long offset = wanted;
      send(
          (broker, reply) -> {
            Runnable refuse = () -> reply.accept(this::disconnect);
            Runnable confirm = () -> reply.accept(() -> waiting &= wanted != offset);
            // As the TrimService does. Only a loss can have put the end below the offset.
            confirmEnd(
                broker, end -> order(broker, Math.min(offset, end), confirm, refuse), refuse);
          });
    }
  }

  private void order(FakeBroker broker, long offset, Runnable confirm, Runnable refuse) {
    LongConsumer onStart =
        start -> {
          history.remains.onDeleted(broker, offset, start);
          confirm.run();
          world.onTurningPoint(broker.id);
        };
    broker.appender.run(
        () ->
            broker.replicator.deleteBefore(
                partition, offset, answer(onStart, cause -> refuse.run())));
  }
}
