package dev.gyre.console.web;

import dev.gyre.client.TopicDescription;
import dev.gyre.client.TopicDescription.Partition;
import dev.gyre.client.TopicPartition;
import dev.gyre.console.report.Words;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Some messages of one partition in order of offset, or of a whole topic in order of time.
 *
 * @param older the offset before which the partition has more, or null
 * @param newer the offset from which it has more, or null
 * @param notes what has been left out, and why
 */
record MessagePage(
    List<MessageView> messages, @Nullable Long older, @Nullable Long newer, List<String> notes) {
  private static final int SIZE = 50;
  private static final int MAX_PARTITIONS = 64;

  /** Where a page lies. The last three go with an offset or a time. */
  private enum From {
    NEWEST,
    OLDEST,
    OFFSET,
    BEFORE,
    TIME;

    boolean isBackward() {
      return this == NEWEST || this == BEFORE;
    }
  }

  static MessagePage of(Call call) {
    From from =
        call.optional("from", text -> From.valueOf(text.toUpperCase(Locale.ROOT)))
            .orElse(From.NEWEST);
    TopicDescription topic = call.admin().describeTopic(call.text("topic"));
    Optional<Integer> partition = call.optional("partition", Integer::valueOf);
    if (partition.isPresent()) {
      return ofPartition(call, topic, partition.get(), from);
    } else if (from == From.OFFSET || from == From.BEFORE) {
      throw Call.refuse("An offset is a place in one partition. Name the partition too.");
    }
    return ofTopic(call, topic, from);
  }

  private static MessagePage ofPartition(Call call, TopicDescription topic, int id, From from) {
    Partition partition =
        topic.partitions().stream()
            .filter(one -> one.id() == id)
            .findAny()
            .orElseThrow(
                () ->
                    new GyreException(
                        ErrorCode.UNKNOWN_PARTITION,
                        "Topic %s has the partitions 0 to %d, and no %d."
                            .formatted(topic.name(), topic.partitions().size() - 1, id)));
    if (partition.endOffset() < 0) {
      throw new GyreException(
          ErrorCode.UNAVAILABLE,
          "Cannot read %s/%d. %s".formatted(topic.name(), id, partition.problem()));
    }
    Scanner.Stretch stretch = scan(call, topic.name(), List.of(partition), from).get(0);
    return new MessagePage(
        stretch.messages(),
        stretch.from() > partition.startOffset() ? stretch.from() : null,
        stretch.to() < partition.endOffset() ? stretch.to() : null,
        List.of());
  }

  private static MessagePage ofTopic(Call call, TopicDescription topic, From from) {
    var notes = new ArrayList<String>();
    List<Partition> silent =
        topic.partitions().stream().filter(one -> one.endOffset() < 0).toList();
    if (!silent.isEmpty()) {
      notes.add(
          "This leaves out %s that cannot be read. Partition %d: %s"
              .formatted(
                  Words.count(silent.size(), "partition"),
                  silent.get(0).id(),
                  silent.get(0).problem()));
    }
    List<Partition> filled =
        topic.partitions().stream().filter(one -> one.endOffset() > one.startOffset()).toList();
    if (filled.size() > MAX_PARTITIONS) {
      notes.add(
          "These are from the first %d of the %d partitions that have messages. Name a partition to see another."
              .formatted(MAX_PARTITIONS, filled.size()));
      filled = filled.subList(0, MAX_PARTITIONS);
    }
    List<Scanner.Stretch> stretches =
        filled.isEmpty() ? List.of() : scan(call, topic.name(), filled, from);
    if (stretches.stream().anyMatch(Scanner.Stretch::cutShort)) {
      notes.add(
          "The messages are large, so only a few of each partition were read. Name a partition to page through it.");
    }
    List<MessageView> all =
        stretches.stream()
            .flatMap(stretch -> stretch.messages().stream())
            .sorted(Comparator.comparingLong(MessageView::timestamp))
            .toList();
    int size = Math.min(SIZE, all.size());
    int first = from.isBackward() ? all.size() - size : 0;
    return new MessagePage(all.subList(first, first + size), null, null, notes);
  }

  private static List<Scanner.Stretch> scan(
      Call call, String topic, List<Partition> partitions, From from) {
    List<Integer> ids = partitions.stream().map(Partition::id).toList();
    Map<TopicPartition, Long> given = offsetsGiven(call, topic, ids, from);
    var stretches = new ArrayList<Scanner.Stretch>();
    try (var scanner = new Scanner(call, topic, ids, MessageView::inBrief)) {
      for (Partition one : partitions) {
        var name = new TopicPartition(topic, one.id());
        stretches.add(
            from.isBackward()
                ? scanner.backward(
                    one.id(), one.startOffset(), given.getOrDefault(name, one.endOffset()), SIZE)
                : scanner.forward(
                    one.id(), given.getOrDefault(name, one.startOffset()), one.endOffset(), SIZE));
      }
    }
    return stretches;
  }

  private static Map<TopicPartition, Long> offsetsGiven(
      Call call, String topic, List<Integer> ids, From from) {
    if (from == From.NEWEST || from == From.OLDEST) {
      return Map.of();
    }
    long at = call.required("at", Long::valueOf);
    if (from == From.TIME) {
      return call.admin().offsetsAt(topic, ids, Instant.ofEpochMilli(at));
    }
    Map<TopicPartition, Long> offsets = Map.of(new TopicPartition(topic, ids.get(0)), at);
    call.admin().checkOffsets(offsets);
    return offsets;
  }
}
