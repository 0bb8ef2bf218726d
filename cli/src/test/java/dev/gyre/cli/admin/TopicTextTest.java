package dev.gyre.cli.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.TopicDescription;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TopicTextTest {
  @Test
  void hundredsOfGenerationsFitOnAScreenAndHideNoProblem() {
    var reshapes = new ArrayList<Reshape>();
    for (int parent = 0; parent < 600; parent += 3) {
      reshapes.add(Reshape.split(parent, 16));
      reshapes.add(new Reshape(List.of(parent + 1, parent + 2), 16));
    }
    Lineage lineage = Lineage.of(1, reshapes, Map.of());
    var topic =
        new TopicDescription(
            "t",
            new UUID(1, 1),
            Map.of(),
            IntStream.range(0, lineage.size())
                .mapToObj(
                    id ->
                        new TopicDescription.Partition(
                            id,
                            1,
                            List.of(1),
                            List.of(1),
                            0,
                            1,
                            1024,
                            id == 7 ? "No leader." : null,
                            lineage.range(id),
                            lineage.parents(id),
                            lineage.children(id),
                            !lineage.isLeaf(id)))
                .toList());

    List<String> lines = TopicText.of(topic, false);
    assertThat(lines)
        .hasSizeLessThan(20)
        .endsWith(
            "Older sealed partitions: 590, which hold 590KB. --all lists them.",
            "Partition 7: No leader.");
    assertThat(lines.get(3)).matches("600 .* 0:00000000-ffffffff +598,599 +- +open");
    assertThat(lines.get(4)).matches("599 .* 0:00000010-ffffffff +597 +600 +sealed");
    assertThat(TopicText.of(topic, true)).hasSize(3 + 601 + 1);
  }
}
