package dev.gyre.console.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Message;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message, with no more of its parts than a page can show. */
record MessageView(
    int partition,
    long offset,
    long timestamp,
    @Nullable Content key,
    @Nullable Content value,
    Some<HeaderView> headers) {
  private static final int DETAIL_BYTES = 64 << 10;
  private static final int MAX_HEADERS = 100;
  private static final int HEADER_BYTES = 1 << 10;

  record HeaderView(Content name, @Nullable Content value) {}

  /** The one that the call names, in detail. */
  static MessageView of(Call call) {
    var partition =
        new TopicPartition(call.text("topic"), call.required("partition", Integer::valueOf));
    long offset = call.required("offset", Long::valueOf);
    call.admin().checkOffsets(Map.of(partition, offset));
    long end =
        requireNonNull(
            call.admin()
                .endOffsets(partition.topic(), List.of(partition.partition()))
                .get(partition));
    try (var scanner =
        new Scanner(
            call, partition.topic(), List.of(partition.partition()), MessageView::inDetail)) {
      return scanner
          .forward(partition.partition(), offset, Math.min(offset + 1, end), 1)
          .messages()
          .stream()
          .findFirst()
          .orElseThrow(
              () ->
                  new GyreException(
                      ErrorCode.OFFSET_OUT_OF_RANGE,
                      "%s has no record at offset %d. Compaction may have removed it."
                          .formatted(partition, offset)));
    }
  }

  static MessageView inBrief(Message<byte[], byte[]> message) {
    return cut(message, Content.GLIMPSE_BYTES, 0);
  }

  private static MessageView inDetail(Message<byte[], byte[]> message) {
    return cut(message, DETAIL_BYTES, MAX_HEADERS);
  }

  private static MessageView cut(Message<byte[], byte[]> message, int bytes, int headers) {
    return new MessageView(
        message.partition(),
        message.offset(),
        message.timestamp(),
        Content.orNull(message.key(), bytes),
        Content.orNull(message.value(), bytes),
        Some.of(
            message.headers(),
            headers,
            header ->
                new HeaderView(
                    Content.of(header.name().getBytes(UTF_8), HEADER_BYTES),
                    Content.orNull(header.value(), HEADER_BYTES))));
  }
}
