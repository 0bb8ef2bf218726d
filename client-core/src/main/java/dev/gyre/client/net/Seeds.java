package dev.gyre.client.net;

import static java.util.stream.Collectors.joining;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A client's first contact with the addresses that it was given. For the I/O thread. */
final class Seeds {
  private Seeds() {}

  /** Asks all at once. It fails when all have, with a refusal if any of them gave one. */
  static CompletableFuture<Address> firstToAnswer(
      List<Address> seeds, Function<Address, CompletableFuture<?>> ask) {
    var first = new CompletableFuture<Address>();
    var failures = new ArrayList<GyreException>();
    for (Address seed : seeds) {
      ask.apply(seed)
          .whenComplete(
              (reply, failure) -> {
                if (failure == null) {
                  first.complete(seed);
                  return;
                }
                failures.add(GyreException.from(failure));
                if (failures.size() == seeds.size()) {
                  first.completeExceptionally(explain(failures));
                }
              });
    }
    return first;
  }

  private static GyreException explain(List<GyreException> failures) {
    for (GyreException failure : failures) {
      if (failure.code().barsEntry()) {
        return failure;
      }
    }
    String all = failures.stream().map(Throwable::getMessage).collect(joining(" "));
    return new GyreException(
        ErrorCode.UNAVAILABLE,
        "Found no Gyre cluster. "
            + all
            + " Check the address, or start a cluster with `gyre dev`.");
  }
}
