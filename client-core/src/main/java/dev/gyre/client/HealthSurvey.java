package dev.gyre.client;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.CopyLookup;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.Route;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.BrokerInfo;
import dev.gyre.protocol.message.FetchMetadata;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.TopicInfo;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;

/** Asks every leader whether it serves, and every broker how full its disk is. */
final class HealthSurvey {
  /** A broker tells its spare room along with the size of any partition, held or not. */
  private static final List<PartitionRef> ANY = List.of(new PartitionRef(new UUID(0, 0), 0));

  /** A silent broker has been waited for once by the time that its disk is asked about. */
  private static final Duration SECOND_WAIT = Duration.ofMillis(500);

  private record Look(Metadata metadata, Map<TopicPartition, String> problems) {}

  private final ClusterLink link;
  private final Duration timeout;
  private final Duration silence;
  private final TopicSurvey topics;

  HealthSurvey(ClusterLink link, Duration timeout, Duration silence) {
    this.link = link;
    this.timeout = timeout;
    this.silence = silence;
    topics = new TopicSurvey(link, timeout, silence);
  }

  Health check() {
    Look last = TopicSurvey.settle(this::look, look -> look.problems.isEmpty());
    List<Integer> brokers = last.metadata.brokers().stream().map(BrokerInfo::id).sorted().toList();
    List<TopicInfo> ofUsers =
        last.metadata.topics().stream().filter(t -> !t.name().equals(Groups.TOPIC)).toList();
    return new Health(
        last.metadata.controllerId(),
        brokers,
        ofUsers.size(),
        ofUsers.stream().mapToInt(topic -> topic.partitions().size()).sum(),
        Collections.unmodifiableMap(last.problems),
        tightDisks(brokers, last.problems.isEmpty() ? silence : SECOND_WAIT));
  }

  private Look look() {
    Metadata metadata =
        link.retry(Deadline.after(timeout), () -> link.askAny(new FetchMetadata(List.of(), false)));
    var problems = new TreeMap<TopicPartition, String>();
    for (TopicDescription topic : topics.describeAll(Route.allOf(metadata))) {
      for (TopicDescription.Partition partition : topic.partitions()) {
        String problem = problemOf(partition);
        if (!problem.isEmpty()) {
          problems.put(new TopicPartition(topic.name(), partition.id()), problem);
        }
      }
    }
    return new Look(metadata, problems);
  }

  private List<String> tightDisks(List<Integer> brokers, Duration patience) {
    Map<Integer, CopyLookup.Holdings> disks =
        new CopyLookup(link)
            .ask(
                brokers.stream().collect(Collectors.toMap(id -> id, id -> ANY)),
                patience,
                Deadline.after(timeout));
    return new TreeMap<>(disks)
        .entrySet().stream()
            .filter(disk -> disk.getValue().spareBytes() < 0)
            .map(
                disk ->
                    ("The disk of broker %d is nearly full: it has less than twice its min-free-space free,"
                            + " and refuses writes below that setting. Free %d MB or more: set retention or"
                            + " retention-size with `gyre topic alter`, use `gyre topic trim`, or add a broker.")
                        .formatted(disk.getKey(), -(disk.getValue().spareBytes() >> 20)))
            .toList();
  }

  /** Empty if all is well. */
  private static String problemOf(TopicDescription.Partition partition) {
    String problem = Objects.requireNonNullElse(partition.problem(), "");
    List<String> missing =
        partition.replicas().stream()
            .filter(broker -> !partition.inSync().contains(broker))
            .map(String::valueOf)
            .toList();
    if (missing.isEmpty()) {
      return problem;
    }
    String brokers = missing.size() == 1 ? "Broker %s is" : "Brokers %s are";
    return (problem + " " + brokers.formatted(String.join(", ", missing)) + " not in sync.")
        .strip();
  }
}
