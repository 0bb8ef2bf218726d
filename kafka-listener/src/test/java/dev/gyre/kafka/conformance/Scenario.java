package dev.gyre.kafka.conformance;

import org.apache.kafka.common.protocol.ApiKeys;

/**
 * A story that is told to both brokers.
 *
 * @param varied the request in each of whose versions it is told; all others go in their newest
 */
record Scenario(String name, ApiKeys varied, int oldestVersion, Script script) {
  interface Script {
    void play(Trial trial) throws Exception;
  }

  static Scenario once(String name, Script script) {
    return new Scenario(name, null, 0, script);
  }

  static Scenario inEveryVersion(ApiKeys varied, String name, Script script) {
    return new Scenario(name, varied, varied.oldestVersion(), script);
  }

  Scenario from(int version) {
    return new Scenario(name, varied, version, script);
  }
}
