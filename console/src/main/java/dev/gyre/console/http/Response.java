package dev.gyre.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.nio.ByteBuffer;

/**
 * An answer. The server adds the security headers.
 *
 * @param body never changed or consumed, so one response can be sent many times
 */
public record Response(int status, String contentType, ByteBuffer body) {
  /** Apart, so that a broker that is only probed never loads it. */
  private static final class Json {
    static final ObjectMapper MAPPER = new ObjectMapper();
  }

  public static Response ok(String contentType, byte[] body) {
    return new Response(200, contentType, ByteBuffer.wrap(body));
  }

  /** One line of plain text. */
  public static Response text(int status, String line) {
    return new Response(status, "text/plain; charset=utf-8", UTF_8.encode(line + "\n"));
  }

  /** Records, maps, lists and plain values, as JSON. */
  public static Response json(int status, Object value) {
    try {
      return new Response(
          status, "application/json", ByteBuffer.wrap(Json.MAPPER.writeValueAsBytes(value)));
    } catch (JsonProcessingException e) {
      throw new GyreException(ErrorCode.INTERNAL, "Cannot write the answer as JSON.", e);
    }
  }

  static Response of(GyreException failure) {
    int status =
        switch (failure.code()) {
          case INVALID_REQUEST, INVALID_TOPIC_NAME, INVALID_SETTING, LIMIT_EXCEEDED -> 400;
          case LOGIN_FAILED -> 401;
          case FORBIDDEN -> 403;
          case UNKNOWN_TOPIC, UNKNOWN_PARTITION, UNKNOWN_GROUP, OFFSET_OUT_OF_RANGE -> 404;
          case INTERNAL -> 500;
          case TIMED_OUT, CLOSED, INTERRUPTED -> 503;
          default -> failure.code().isPassing() ? 503 : 409;
        };
    return text(
        status,
        status == 500
            ? "The broker failed to answer. Its log says why."
            : String.valueOf(failure.getMessage()));
  }
}
