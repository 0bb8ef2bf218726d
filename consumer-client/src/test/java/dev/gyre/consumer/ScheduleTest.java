package dev.gyre.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.TopicPartition;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.OffsetRange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  private static final TopicPartition FIRST = new TopicPartition("t", 0);
  private static final TopicPartition SECOND = new TopicPartition("t", 1);

  @Test
  void keysRunSideBySideAndEachInOrder() {
    Schedule schedule = holding(10, "a", "a", "b", null, null);
    List<Task> started = startAll(schedule, 0);
    assertThat(offsets(started)).containsExactly(0L, 2L, 3L, 4L);
    schedule.onEnded(started.get(1), true, 0);
    assertThat(schedule.bookmark(FIRST, 5, Finished.NONE))
        .isEqualTo(new Bookmark(0, List.of(new OffsetRange(2, 3))));
    schedule.onEnded(started.get(0), true, 0);
    assertThat(offsets(startAll(schedule, 0))).containsExactly(1L);
  }

  @Test
  void thePauseBeforeARetryDoublesUpToItsCap() {
    Schedule schedule = holding(10, "a");
    var pauses = new ArrayList<Long>();
    for (long now = 0; pauses.size() < 2_000; now += pauses.get(pauses.size() - 1)) {
      schedule.onEnded(schedule.next(now), false, now);
      pauses.add(schedule.nanosUntilRetry(now));
      assertThat(schedule.next(now)).isNull();
    }
    assertThat(pauses).startsWith(10L, 20L, 40L, 50L).endsWith(50L);
  }

  @Test
  void aFailingRecordHoldsBackOnlyItsKeyUntilTheWindowIsFull() {
    Schedule schedule = holding(3, "bad", "b", "bad", "c", "bad", "d");
    var finished = new ArrayList<Task>();
    for (Task task; (task = schedule.next(0)) != null; ) {
      schedule.onEnded(task, task.raw.offset() > 0, 0);
      finished.add(task);
    }
    assertThat(offsets(finished)).containsExactly(0L, 1L, 3L);
  }

  @Test
  void slowFailuresThatAreAlwaysDueLeaveTimeForTheOtherKeys() {
    Schedule schedule = holding(10, "bad", "worse", "c", "d", "e");
    var finished = new ArrayList<Task>();
    // Each call takes longer than the longest pause.
    for (long now = 0; now < 1_000; now += 100) {
      Task task = schedule.next(now);
      boolean healthy = task.raw.offset() >= 2;
      schedule.onEnded(task, healthy, now + 100);
      if (healthy) {
        finished.add(task);
      }
    }
    assertThat(offsets(finished)).containsExactly(2L, 3L, 4L);
  }

  @Test
  void aStoppedPartitionStartsNothingWhileTheOthersGoOn() {
    Schedule schedule = holding(10, "a", "a", "b");
    schedule.open(SECOND);
    Task running = schedule.next(0);
    schedule.add(record(SECOND, 7, "a"));
    assertThat(schedule.stop(FIRST)).isFalse();
    schedule.onEnded(running, true, 0);
    assertThat(schedule.stop(FIRST)).isTrue();
    assertThat(offsets(startAll(schedule, 0))).containsExactly(7L);
    assertThat(schedule.bookmark(FIRST, 3, Finished.NONE)).isEqualTo(Bookmark.at(1));
  }

  @Test
  void aLostPartitionThatComesBackWaitsForItsOldCalls() {
    Schedule schedule = holding(10, "a", "a");
    Task stray = schedule.next(0);
    schedule.close(FIRST);
    schedule.open(FIRST);
    assertThat(schedule.steer().pause()).containsExactly(FIRST);
    schedule.onEnded(stray, true, 0);
    assertThat(schedule.next(0)).isNull();
    assertThat(schedule.steer().resume()).containsExactly(FIRST);
  }

  @Test
  void aPartitionOverItsShareOfMemoryPausesUntilHalfOfThatIsFree() {
    long recordBytes = new Task(new Lane(FIRST, 1), record(FIRST, 0, "a")).bytes;
    var schedule = new Schedule(new Schedule.Limits(10, 100, 8 * recordBytes, 10, 50));
    schedule.open(FIRST);
    schedule.open(SECOND);
    LongStream.range(0, 5).forEach(offset -> schedule.add(record(FIRST, offset, "a")));
    assertThat(schedule.steer().pause()).containsExactly(FIRST);
    for (int left = 5; left > 2; left--) {
      assertThat(schedule.steer().resume()).isEmpty();
      schedule.onEnded(schedule.next(0), true, 0);
    }
    assertThat(schedule.steer().resume()).containsExactly(FIRST);
    assertThat(schedule.isHungry()).isTrue();
    LongStream.range(0, 14).forEach(offset -> schedule.add(record(SECOND, offset, "a")));
    assertThat(schedule.isHungry()).isFalse();
  }

  /** A log with gaps goes from owner to owner, each stopped at a random moment. */
  @Property(seed = "1", tries = 300)
  void acrossHandoversEveryRecordFinishesOnceAndInItsKeysOrder(@ForAll long seed) {
    var random = new Random(seed);
    var unfinished = new TreeMap<Long, Message<byte[], byte[]>>();
    for (long offset = 0; unfinished.size() < 100; offset += random.nextInt(5) == 0 ? 3 : 1) {
      int key = random.nextInt(8);
      unfinished.put(offset, record(FIRST, offset, key == 0 ? null : "k" + key));
    }
    var log = new TreeMap<>(unfinished);
    int window = 1 + random.nextInt(12);
    Bookmark bookmark = Bookmark.at(0);
    for (int owners = 0; !unfinished.isEmpty(); owners++) {
      assertThat(owners).isLessThan(1_000);
      bookmark = own(random, window, bookmark, log, unfinished);
    }
  }

  private static Bookmark own(
      Random random,
      int window,
      Bookmark inheritance,
      TreeMap<Long, Message<byte[], byte[]>> log,
      TreeMap<Long, Message<byte[], byte[]>> unfinished) {
    Schedule schedule = holding(window);
    var inherited = new Finished(inheritance.finished());
    long position = inheritance.offset();
    var running = new ArrayList<Task>();
    int steps = random.nextInt(300);
    for (int now = 0; now < steps || !schedule.stop(FIRST); now++) {
      int choice = random.nextInt(3);
      Long next = log.ceilingKey(position);
      if (choice == 0 && next != null) {
        if (inherited.skip(next) == next) {
          schedule.add(log.get(next));
        }
        position = inherited.skip(next + 1);
      } else if (choice == 1) {
        for (Task task : startAll(schedule, now)) {
          assertThat(unfinished).containsKey(task.raw.offset());
          assertThat(unfinished.headMap(task.raw.offset()).values())
              .noneMatch(older -> task.key != null && Arrays.equals(older.key(), task.raw.key()));
          assertThat(running).doesNotContain(task);
          running.add(task);
        }
      } else if (!running.isEmpty()) {
        Task task = running.remove(random.nextInt(running.size()));
        boolean finished = random.nextInt(4) > 0;
        schedule.onEnded(task, finished, now);
        if (finished) {
          unfinished.remove(task.raw.offset());
        }
        Bookmark shown = schedule.bookmark(FIRST, position, inherited);
        assertThat(shown.isSound()).isTrue();
        var above = new Finished(shown.finished());
        assertThat(
                log.tailMap(shown.offset()).keySet().stream()
                    .filter(at -> above.skip(at) == at)
                    .toList())
            .isEqualTo(List.copyOf(unfinished.keySet()));
        assertThat(shown.finished()).hasSizeLessThanOrEqualTo(window);
      }
    }
    return schedule.bookmark(FIRST, position, inherited);
  }

  private static Schedule holding(int window, String... keys) {
    var schedule = new Schedule(new Schedule.Limits(window, 100, 1 << 20, 10, 50));
    schedule.open(FIRST);
    for (int offset = 0; offset < keys.length; offset++) {
      schedule.add(record(FIRST, offset, keys[offset]));
    }
    return schedule;
  }

  private static Message<byte[], byte[]> record(TopicPartition partition, long offset, String key) {
    byte[] bytes = key == null ? null : key.getBytes(UTF_8);
    return new Message<>(
        partition.topic(), partition.partition(), offset, 0, bytes, null, List.of());
  }

  private static List<Task> startAll(Schedule schedule, long now) {
    return Stream.generate(() -> schedule.next(now)).takeWhile(Objects::nonNull).toList();
  }

  private static List<Long> offsets(List<Task> tasks) {
    return tasks.stream().map(task -> task.raw.offset()).toList();
  }
}
