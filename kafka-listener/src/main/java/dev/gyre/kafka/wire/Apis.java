package dev.gyre.kafka.wire;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.RequestHeader;

/** The requests that are served, and in which versions. */
public final class Apis {
  private static final int MAX_API_VERSIONS_VERSION = 4;

  private final Map<ApiKeys, Served> served = new EnumMap<>(ApiKeys.class);

  /**
   * Answers one kind of request. It must not block, and gives each refusal as an error code in its
   * reply.
   */
  public interface Handler<Q> {
    CompletableFuture<? extends ApiMessage> answer(Q request, Call call);
  }

  private record Served(int oldest, int newest, Handler<ApiMessage> handler) {}

  private static final ClassValue<ApiKeys> KEYS =
      new ClassValue<>() {
        @Override
        protected ApiKeys computeValue(Class<?> type) {
          return Stream.of(ApiKeys.values())
              .filter(key -> type.getSimpleName().equals(key.name + "RequestData"))
              .findAny()
              .orElseThrow();
        }
      };

  public Apis() {
    add(
        ApiVersionsRequestData.class,
        0,
        MAX_API_VERSIONS_VERSION,
        (request, call) -> CompletableFuture.completedFuture(versions()));
  }

  public <Q extends ApiMessage> void add(
      Class<Q> type, int oldest, int newest, Handler<Q> handler) {
    served.put(
        KEYS.get(type),
        new Served(oldest, newest, (request, call) -> handler.answer(type.cast(request), call)));
  }

  /** Such a request is answered in version 0, with {@link #versionsForTooNew}. */
  boolean isTooNewToGreet(RequestHeader header) {
    return header.apiKey() == ApiKeys.API_VERSIONS && !serves(header.apiKey(), header.apiVersion());
  }

  ApiVersionsResponseData versionsForTooNew() {
    return versions().setErrorCode(Errors.UNSUPPORTED_VERSION.code());
  }

  void requireServed(RequestHeader header) {
    if (!serves(header.apiKey(), header.apiVersion())) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST,
          "Version %d of %s is not served.".formatted(header.apiVersion(), header.apiKey().name));
    }
  }

  /** A version can be on offer, and too old for the codec. */
  private boolean serves(ApiKeys key, short version) {
    Served api = served.get(key);
    return api != null
        && version >= Math.max(api.oldest, key.oldestVersion())
        && version <= api.newest;
  }

  CompletableFuture<? extends ApiMessage> answer(ApiMessage request, Call call) {
    return requireNonNull(served.get(call.header().apiKey())).handler.answer(request, call);
  }

  ApiVersionsResponseData versions() {
    var reply = new ApiVersionsResponseData();
    served.forEach(
        (key, api) ->
            reply
                .apiKeys()
                .add(
                    new ApiVersionsResponseData.ApiVersion()
                        .setApiKey(key.id)
                        .setMinVersion((short) api.oldest)
                        .setMaxVersion((short) api.newest)));
    return reply;
  }
}
