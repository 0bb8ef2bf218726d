package dev.gyre.broker.group;

import dev.gyre.broker.group.Generation.Participant;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A member of an {@link Assembly}, and the request that it has waiting. One that waits is not
 * silent.
 */
final class Seat {
  Participant member;
  long heardTick;
  @Nullable CompletableFuture<Assemblies.Welcome> joining;
  @Nullable CompletableFuture<Assemblies.Part> syncing;

  Seat(Participant member, long tick) {
    this.member = member;
    heardTick = tick;
  }

  boolean hasLapsed(long tick) {
    if (joining != null || syncing != null) {
      heardTick = tick;
    }
    return Member.isOver(tick - heardTick, member.sessionMillis());
  }

  /** Hands over the requests that wait, and forgets them. */
  void dismiss(Consumer<CompletableFuture<?>> refuser) {
    Stream.of(joining, syncing).filter(Objects::nonNull).forEach(refuser);
    joining = null;
    syncing = null;
  }
}
