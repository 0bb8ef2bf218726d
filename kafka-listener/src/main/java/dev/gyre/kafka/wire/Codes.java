package dev.gyre.kafka.wire;

import dev.gyre.broker.notice.ClientLog;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Gyre's failures as Kafka's error codes, which decide what a client does next. */
public final class Codes {
  private static final ClientLog LOG = new ClientLog(Codes.class);

  private Codes() {}

  /** For a request about a partition or a topic. No failure is no error. */
  public static short of(@Nullable Throwable failure) {
    if (failure == null) {
      return Errors.NONE.code();
    }
    GyreException cause = GyreException.from(failure);
    if (cause.code() == ErrorCode.INTERNAL) {
      LOG.error("A request has failed unexpectedly.", cause);
    }
    return of(cause.code()).code();
  }

  public static Errors of(ErrorCode code) {
    return switch (code) {
      // Clients look the leader up again, and retry.
      case NOT_LEADER, UNAVAILABLE, CLOSED, INTERRUPTED -> Errors.NOT_LEADER_OR_FOLLOWER;
      case NOT_ENOUGH_REPLICAS -> Errors.NOT_ENOUGH_REPLICAS;
      case UNCOMMITTED -> Errors.NOT_ENOUGH_REPLICAS_AFTER_APPEND;
      case STORAGE_FAILED, DISK_FULL, TOO_MANY_PRODUCERS -> Errors.KAFKA_STORAGE_ERROR;
      case TIMED_OUT, UNANSWERED -> Errors.REQUEST_TIMED_OUT;
      case UNKNOWN_TOPIC, UNKNOWN_PARTITION -> Errors.UNKNOWN_TOPIC_OR_PARTITION;
      case INVALID_TOPIC_NAME, SEALED -> Errors.INVALID_TOPIC_EXCEPTION;
      case INVALID_SETTING -> Errors.INVALID_CONFIG;
      case INVALID_REQUEST -> Errors.INVALID_REQUEST;
      case TOPIC_EXISTS -> Errors.TOPIC_ALREADY_EXISTS;
      case RECORD_TOO_LARGE -> Errors.MESSAGE_TOO_LARGE;
      case CORRUPT_BATCH -> Errors.CORRUPT_MESSAGE;
      case MISSING_KEY -> Errors.INVALID_RECORD;
      case OUT_OF_SEQUENCE -> Errors.OUT_OF_ORDER_SEQUENCE_NUMBER;
      case UNKNOWN_PRODUCER -> Errors.UNKNOWN_PRODUCER_ID;
      case FENCED -> Errors.INVALID_PRODUCER_EPOCH;
      case OFFSET_OUT_OF_RANGE -> Errors.OFFSET_OUT_OF_RANGE;
      case LIMIT_EXCEEDED -> Errors.POLICY_VIOLATION;
      case NOT_MEMBER -> Errors.UNKNOWN_MEMBER_ID;
      case UNKNOWN_GROUP -> Errors.GROUP_ID_NOT_FOUND;
      case GROUP_ACTIVE -> Errors.NON_EMPTY_GROUP;
      case REBALANCING -> Errors.REBALANCE_IN_PROGRESS;
      case STALE_GENERATION -> Errors.ILLEGAL_GENERATION;
      case INCOMPATIBLE_MEMBER -> Errors.INCONSISTENT_GROUP_PROTOCOL;
      case INVALID_SESSION_TIMEOUT -> Errors.INVALID_SESSION_TIMEOUT;
      case LOGIN_FAILED, TLS_FAILED -> Errors.SASL_AUTHENTICATION_FAILED;
      case FORBIDDEN -> Errors.TOPIC_AUTHORIZATION_FAILED;
      case INTERNAL, UNKNOWN_USER, USER_EXISTS, INCOMPATIBLE_PEER, CLUSTER_MISMATCH ->
          Errors.UNKNOWN_SERVER_ERROR;
    };
  }

  /** For a request to a group's coordinator. */
  public static short ofGroup(@Nullable Throwable failure) {
    return failure == null
        ? Errors.NONE.code()
        : switch (GyreException.from(failure).code()) {
          case FORBIDDEN -> Errors.GROUP_AUTHORIZATION_FAILED.code();
          case NOT_LEADER -> Errors.NOT_COORDINATOR.code();
          case UNAVAILABLE -> Errors.COORDINATOR_NOT_AVAILABLE.code();
          case INVALID_REQUEST -> Errors.INVALID_GROUP_ID.code();
          case LIMIT_EXCEEDED -> Errors.GROUP_MAX_SIZE_REACHED.code();
          case FENCED -> Errors.FENCED_INSTANCE_ID.code();
          default -> of(failure);
        };
  }

  public static @Nullable String messageOf(@Nullable Throwable failure) {
    return failure == null ? null : GyreException.from(failure).getMessage();
  }
}
