package dev.gyre.broker.cluster;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;

/** A topic cannot be created with that many replicas. Kafka has a code for this alone. */
public final class ReplicaCountException extends GyreException {
  ReplicaCountException(ErrorCode code, String message) {
    super(code, message);
  }
}
