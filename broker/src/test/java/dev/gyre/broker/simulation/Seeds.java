package dev.gyre.broker.simulation;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Runs a range of seeds on all cores. It is the main class of {@code sim/run}. */
public final class Seeds {
  private static final String USAGE =
      "Usage: sim/run [--from N] [--seeds N] [--elastic] [--keep-going] | --seed N [--trace]";

  /**
   * What a range of seeds came to.
   *
   * @param failures by seed. Unless it kept going, no seed below the first of them fails.
   */
  record Result(long seeds, Map<Sight, Long> sights, SortedMap<Long, AssertionError> failures) {}

  private Seeds() {}

  public static void main(String[] arguments) {
    var numbers = new HashMap<>(Map.of("--from", 0L, "--seeds", 10_000L, "--seed", -1L));
    var flags = new HashSet<String>();
    for (int i = 0; i < arguments.length; i++) {
      String name = arguments[i];
      if (List.of("--trace", "--elastic", "--keep-going").contains(name)) {
        flags.add(name);
      } else if (numbers.containsKey(name)
          && i + 1 < arguments.length
          && arguments[i + 1].matches("\\d{1,18}")) {
        numbers.put(name, Long.parseLong(arguments[++i]));
      } else {
        exitWithUsage();
      }
    }
    long seed = numbers.get("--seed");
    if (seed >= 0) {
      Simulation.run(seed, flags.contains("--trace") ? System.out::println : null);
      System.out.println("Seed " + seed + " passed.");
    } else if (flags.contains("--trace")) {
      exitWithUsage();
    } else {
      long start = System.nanoTime();
      Result result =
          run(
              numbers.get("--from"),
              numbers.get("--seeds"),
              flags.contains("--elastic") ? Setup::isElastic : setup -> true,
              flags.contains("--keep-going"));
      result.failures.values().forEach(failure -> System.out.println(failure.getMessage()));
      System.out.printf(
          "%d seeds in %.1f s, %d failed. Seen: %s%n",
          result.seeds, (System.nanoTime() - start) / 1e9, result.failures.size(), result.sights);
      System.exit(result.failures.isEmpty() ? 0 : 1);
    }
  }

  static Result run(long from, long count, Predicate<Setup> wanted, boolean keepGoing) {
    var done = new AtomicLong();
    var next = new AtomicLong(from);
    var sights = new ConcurrentSkipListMap<Sight, Long>();
    var failures = new ConcurrentSkipListMap<Long, AssertionError>();
    Runnable worker =
        () -> {
          long seed;
          while ((keepGoing || failures.isEmpty())
              && (seed = next.getAndIncrement()) < from + count) {
            if (!wanted.test(Setup.random(new Dice(seed)))) {
              continue;
            }
            done.incrementAndGet();
            try {
              long[] seen = Simulation.run(seed, null);
              for (Sight sight : Sight.values()) {
                sights.merge(sight, seen[sight.ordinal()], Long::sum);
              }
            } catch (AssertionError failure) {
              failures.put(seed, failure);
            }
          }
        };
    CompletableFuture.allOf(
            Stream.generate(
                    () -> CompletableFuture.runAsync(worker, task -> new Thread(task).start()))
                .limit(Runtime.getRuntime().availableProcessors())
                .toArray(CompletableFuture[]::new))
        .join();
    return new Result(done.get(), sights, failures);
  }

  private static void exitWithUsage() {
    System.err.println(USAGE);
    System.exit(2);
  }
}
