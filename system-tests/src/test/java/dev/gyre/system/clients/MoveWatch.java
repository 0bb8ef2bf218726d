package dev.gyre.system.clients;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.client.Admin;
import dev.gyre.client.Move;
import dev.gyre.client.RebalanceStatus;
import dev.gyre.client.TopicDescription.Partition;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/**
 * Looks at rebalancing as an operator would: through the admin client, and into the directories.
 *
 * @param data each broker's directory
 */
public record MoveWatch(Admin admin, IntFunction<Path> data) {
  public static RingChange drain(Integer... brokers) {
    return new RingChange(List.of(brokers), List.of(), Map.of());
  }

  public static RingChange undrain(Integer... brokers) {
    return new RingChange(List.of(), List.of(brokers), Map.of());
  }

  /** The broker of each replica that is new. */
  public static List<Integer> targets(
      Map<Integer, List<Integer>> before, Map<Integer, List<Integer>> after) {
    return after.keySet().stream()
        .flatMap(id -> after.get(id).stream().filter(broker -> !before.get(id).contains(broker)))
        .toList();
  }

  /** The limit is no claim about speed: only a failing test reaches it. */
  static ConditionFactory eventually() {
    return Awaitility.await()
        .atMost(Duration.ofSeconds(90))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25));
  }

  public RebalanceStatus await(Predicate<RebalanceStatus> condition) {
    return eventually().until(admin::rebalanceStatus, condition);
  }

  /** Waits until some copy has begun, and lacks more than 100 KB. */
  public Move awaitHalfWay() {
    Predicate<Move> halfWay = move -> move.copied() > 0 && move.remaining() > 100_000;
    return await(status -> status.moves().stream().anyMatch(halfWay)).moves().stream()
        .filter(halfWay)
        .findFirst()
        .orElseThrow();
  }

  /**
   * Waits until all is done and the ring has these members, and expects each to have its shares.
   */
  public void awaitBalancedOver(List<Integer> brokers) {
    RebalanceStatus done =
        await(
            status ->
                status.isDone()
                    && status.ring().members().stream()
                        .map(MemberInfo::id)
                        .toList()
                        .equals(brokers));
    assertThat(done.ring().members())
        .allMatch(
            member -> Math.abs(member.replicas() - member.replicaShare()) < 1,
            "its share of replicas");
    // A broker that has restarted gets its leaderships back only after a while.
    await(
        status ->
            status.ring().members().stream()
                .allMatch(member -> Math.abs(member.leaders() - member.leaderShare()) < 1));
  }

  /** By partition. */
  public Map<Integer, List<Integer>> replicas(String topic) {
    return admin.describeTopic(topic).partitions().stream()
        .collect(toMap(Partition::id, Partition::replicas));
  }

  /**
   * Expects that each of the brokers has one directory for each partition that it holds, and no
   * other.
   */
  public void assertFilesOnlyWhereHeld(String topic, List<Integer> brokers) throws IOException {
    Map<Integer, List<Integer>> replicas = replicas(topic);
    for (int broker : brokers) {
      assertThat(directories(broker, topic))
          .as(
              "the partitions with a directory on broker %d, where the replicas are %s",
              broker, replicas)
          .containsExactlyInAnyOrderElementsOf(
              replicas.keySet().stream().filter(id -> replicas.get(id).contains(broker)).toList());
    }
  }

  /** The partition of each of the topic's directories. */
  public List<Integer> directories(int broker, String topic) throws IOException {
    Pattern name = Pattern.compile(Pattern.quote(topic) + "-(\\d+)\\.\\p{XDigit}+");
    return FileOps.list(data.apply(broker).resolve("partitions")).stream()
        .map(directory -> name.matcher(directory.getFileName().toString()))
        .filter(Matcher::matches)
        .map(match -> Integer.valueOf(match.group(1)))
        .toList();
  }
}
