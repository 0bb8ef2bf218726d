package dev.gyre.broker.simulation;

/** Asks for a partition's end offset until it has an answer. */
final class EndAsker extends Client {
  /** The last answer. */
  long end = -1;

  private boolean curious;

  EndAsker(World world, History history, int host) {
    super(world, history, host);
  }

  void ask() {
    curious = true;
    wake();
  }

  @Override
  boolean isDone() {
    return !curious;
  }

  @Override
  void act() {
    if (unanswered() == 0) {
      send(
          (broker, reply) ->
              confirmEnd(
                  broker,
                  offset -> reply.accept(() -> onEnd(offset)),
                  () -> reply.accept(this::disconnect)));
    }
  }

  private void onEnd(long offset) {
    world.clock.note(() -> "the end of %d is %d".formatted(partition.partition(), offset));
    end = offset;
    curious = false;
  }
}
