package dev.gyre.console.web;

import dev.gyre.broker.access.Caller;
import dev.gyre.broker.settings.Text;
import dev.gyre.client.Admin;
import dev.gyre.console.http.Request;
import dev.gyre.consumer.Consumer;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One request's parameters, and the clients that act for its caller. */
record Call(Request request, Clients clients) {
  Admin admin() {
    return clients.adminOf(request.caller());
  }

  /** The caller closes it. */
  Consumer<byte[], byte[]> consumer(String topic, List<Integer> partitions) {
    return clients.consumerOf(request.caller(), topic, partitions);
  }

  /** Null where nobody logs in. */
  @Nullable String user() {
    return request.caller().kind() == Caller.Kind.USER ? request.caller().name() : null;
  }

  String text(String name) {
    return required(name, text -> text);
  }

  <T> T required(String name, Function<String, T> parser) {
    return optional(name, parser).orElseThrow(() -> refuse("The request needs " + name + "."));
  }

  /** The parser refuses a value with {@link IllegalArgumentException}. */
  <T> Optional<T> optional(String name, Function<String, T> parser) {
    return request
        .parameter(name)
        .map(
            text -> {
              try {
                return parser.apply(text);
              } catch (IllegalArgumentException e) {
                throw refuse("%s is not a valid %s.".formatted(Text.quote(text), name));
              }
            });
  }

  static GyreException refuse(String reason) {
    return new GyreException(ErrorCode.INVALID_REQUEST, reason);
  }
}
