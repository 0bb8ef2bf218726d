package dev.gyre.kafka.wire;

import dev.gyre.broker.notice.Ration;
import dev.gyre.broker.settings.Text;
import dev.gyre.protocol.GyreException;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Logs the reasons for refusals, since most of Kafka's replies have room only for a code. Each
 * subject is logged once a minute at most. Thread-safe.
 */
public final class Notices {
  private final Ration ration;
  private final Consumer<String> log;

  public Notices() {
    this(System::nanoTime, LoggerFactory.getLogger(Notices.class)::warn);
  }

  Notices(LongSupplier clock, Consumer<String> log) {

    this.log = log;
    ration = new Ration(clock, 1);
  }

  public void refuse(Call call, String subject, String reason) {
    post(
        subject,
        "Refused Kafka client %s at %s. %s"
            .formatted(Text.quote(String.valueOf(call.clientId())), call.host(), reason));
  }

  /** As {@link Codes#ofGroup}. It logs the refusals that last until somebody acts. */
  public short ofGroup(Call call, String group, @Nullable Throwable failure) {
    if (failure != null) {
      GyreException cause = GyreException.from(failure);
      switch (cause.code()) {
        case FORBIDDEN,
            LIMIT_EXCEEDED,
            INCOMPATIBLE_MEMBER,
            INVALID_SESSION_TIMEOUT,
            INVALID_REQUEST ->
            refuse(
                call,
                "group " + cause.code(),
                "Group %s: %s".formatted(Text.quote(group), cause.getMessage()));
        default -> {}
      }
    }
    return Codes.ofGroup(failure);
  }

  void post(String subject, String line) {
    if (ration.take(subject) != Ration.Grant.NO) {
      log.accept(line);
    }
  }
}
