package dev.gyre.system.process;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits for a cluster. The limit is no claim about speed: only a failing test reaches it. */
public final class Patience {
  public static final Duration LIMIT = Duration.ofSeconds(90);

  private Patience() {}

  public static ConditionFactory await(String what) {
    return Awaitility.await(what)
        .atMost(LIMIT)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50));
  }

  /** For a fault that is defined by its length. */
  static void sleep(Duration time) {
    Awaitility.await().pollDelay(time).atMost(time.plus(LIMIT)).until(() -> true);
  }
}
