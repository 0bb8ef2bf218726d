package dev.gyre.broker.contract;

class FakeLogsTest extends LogsContract {
  @Override
  Storage open() {
    return new FakeStorage();
  }
}
