package dev.gyre.broker.contract;

import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.FromLeader;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** What the dialling end of a connection has seen. Any thread may write to it. */
final class Call {
  /** A batch, which its producer identifies. */
  record Delivered(long stream, long offset, long producer) {}

  final List<FromLeader> messages = new CopyOnWriteArrayList<>();
  final List<Delivered> batches = new CopyOnWriteArrayList<>();
  volatile Consumer<FromFollower> sender;
  volatile Runnable hangUp;

  /** Null until it has closed. */
  volatile Boolean refused;

  void onBatches(long stream, List<RecordBatch> arrived) {
    arrived.forEach(one -> batches.add(new Delivered(stream, one.baseOffset(), one.producerId())));
  }

  List<Delivered> of(long stream) {
    return batches.stream().filter(batch -> batch.stream == stream).toList();
  }
}
