package dev.gyre.kafka.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.notice.Ration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NoticesTest {
  private long nowNanos;
  private final List<String> log = new ArrayList<>();
  private final Notices notices = new Notices(() -> nowNanos, log::add);

  @Test
  void aSubjectIsLoggedOnceInAPeriod() {
    notices.post("a", "first");
    notices.post("b", "other");
    nowNanos += Ration.PERIOD_NANOS - 1;
    notices.post("a", "too soon");
    nowNanos++;
    notices.post("a", "again");
    notices.post("a", "too soon");

    assertThat(log).containsExactly("first", "other", "again");
  }

  @Test
  void manySubjectsDoNotFloodTheLog() {
    IntStream.range(0, 1000).forEach(subject -> notices.post("" + subject, "line"));

    assertThat(log).hasSize(Ration.MAX_SUBJECTS);
  }
}
