package dev.gyre.ring;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.ojalgo.optimisation.Expression;
import org.ojalgo.optimisation.ExpressionsBasedModel;
import org.ojalgo.optimisation.Optimisation;
import org.ojalgo.optimisation.Variable;
import org.ojalgo.optimisation.integer.IntegerStrategy;

/**
 * The fewest copies that meet every bound on replicas and on leaders, as one integer program. It
 * takes only the shares from the code under test, and {@link SharesTest} checks those.
 */
final class ExactSolver {
  static {
    System.setProperty("shut.up.ojAlgo", "true");
  }

  private final ExpressionsBasedModel model = new ExpressionsBasedModel();
  private final Map<List<Object>, Expression> sums = new HashMap<>();

  private ExactSolver() {}

  static long fewestCopies(Cluster cluster, Map<PartitionId, List<Integer>> current) {
    var solver = new ExactSolver();
    solver.boundShares("replicas", cluster.replicaShares());
    solver.boundShares("leaders", cluster.leaderShares());
    for (Cluster topic : cluster.topics()) {
      solver.boundTopic(topic);
      topic.counts().keySet().forEach(p -> solver.addPartition(cluster, p, current.get(p)));
    }
    solver.model.options.integer(IntegerStrategy.DEFAULT.withParallelism(() -> 1));
    Optimisation.Result result = solver.model.minimise();
    assertThat(result.getState().isOptimal()).as("solved: %s", result.getState()).isTrue();
    return Math.round(result.getValue());
  }

  private void boundShares(String what, double[] shares) {
    for (int b = 0; b < shares.length; b++) {
      sum(what, b).lower(Cluster.floor(shares[b])).upper(Cluster.ceiling(shares[b]));
    }
  }

  private void boundTopic(Cluster topic) {
    String name = topic.counts().keySet().iterator().next().topic();
    boundShares("leaders of " + name, topic.leaderShares());
    int[][] room = topic.roomInTopic();
    for (int b = 0; b < room.length; b++) {
      sum("replicas of " + name, b).lower(room[b][0]).upper(room[b][1]);
    }
  }

  private void addPartition(Cluster cluster, PartitionId partition, List<Integer> current) {
    int replicas = cluster.counts().get(partition);
    sum("replicas", partition).level(replicas);
    sum("leaders", partition).level(1);
    cluster
        .roomInRacks(replicas)
        .forEach((rack, room) -> sum(rack, partition).lower(room[0]).upper(room[1]));
    List<Member> members = cluster.ring().members();
    for (int b = 0; b < members.size(); b++) {
      int id = members.get(b).id();
      Variable holds = model.addVariable().binary().weight(current.contains(id) ? 0 : 1);
      Variable leads = model.addVariable().binary();
      model.addExpression().lower(0).set(holds, 1).set(leads, -1);
      sum(cluster.rackOf(id), partition).set(holds, 1);
      count("replicas", holds, partition, b);
      count("leaders", leads, partition, b);
    }
  }

  private void count(String what, Variable variable, PartitionId partition, int broker) {
    sum(what, partition).set(variable, 1);
    sum(what, broker).set(variable, 1);
    sum(what + " of " + partition.topic(), broker).set(variable, 1);
  }

  private Expression sum(String what, Object where) {
    return sums.computeIfAbsent(List.of(what, where), key -> model.addExpression());
  }
}
