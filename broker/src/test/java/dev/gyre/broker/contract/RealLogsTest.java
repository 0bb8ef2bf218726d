package dev.gyre.broker.contract;

import static dev.gyre.broker.contract.Changes.contents;
import static dev.gyre.broker.contract.Changes.knownCommits;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RealLogsTest extends LogsContract {
  @Override
  Storage open() throws Exception {
    return new RealStorage(root);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void theFakeEndsUpTheSameAfterRandomChangesAStopAndAPowerCut(int seed) throws Exception {
    var fake = new FakeStorage();
    fake.run(Changes::createBoth);
    assertThat(live(fake, seed)).isEqualTo(live(storage, seed));
  }

  private static List<Object> live(Storage storage, int seed) throws Exception {
    var random = new Random(seed);
    var seen = new ArrayList<Object>();
    for (int step = 0; step <= 80; step++) {
      storage.run(logs -> Changes.makeOne(logs, random));
      switch (step) {
        case 30 -> storage.stopAndStart();
        case 65 -> storage.sync();
        case 70 -> storage.cutPower(0);
        default -> {}
      }
      seen.add(List.of(contents(storage), knownCommits(storage)));
    }
    return seen;
  }
}
