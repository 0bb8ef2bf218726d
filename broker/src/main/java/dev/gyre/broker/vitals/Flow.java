package dev.gyre.broker.vitals;

import java.util.concurrent.atomic.LongAdder;

/** What producers have stored through this broker, and consumers have been sent by it. */
public record Flow(LongAdder receivedRecords, LongAdder receivedBytes, LongAdder sentBytes) {
  Flow() {
    this(new LongAdder(), new LongAdder(), new LongAdder());
  }

  void receive(int records, int bytes) {
    receivedRecords.add(records);
    receivedBytes.add(bytes);
  }
}
