package dev.gyre.ring;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jgrapht.Graph;
import org.jgrapht.alg.flow.mincost.CapacityScalingMinimumCostFlow;
import org.jgrapht.alg.flow.mincost.MinimumCostFlowProblem.MinimumCostFlowProblemImpl;
import org.jgrapht.graph.DefaultWeightedEdge;
import org.jgrapht.graph.SimpleDirectedWeightedGraph;

/** The fewest moves that balance a cluster, by JGraphT's minimum-cost flow on the whole graph. */
final class ExactSolver {
  private final Graph<Object, DefaultWeightedEdge> graph =
      new SimpleDirectedWeightedGraph<>(DefaultWeightedEdge.class);
  private final Map<DefaultWeightedEdge, Bounds> bounds = new HashMap<>();
  private final Map<Object, Integer> supply = new HashMap<>();

  private ExactSolver() {}

  /** Under the bounds on racks, on each broker's replicas, and on its replicas of each topic. */
  static long fewestMoves(Cluster cluster, Map<PartitionId, List<Integer>> current) {
    var solver = new ExactSolver();
    List<Member> members = cluster.ring().members();
    Racks racks = Racks.of(cluster.ring());
    double[] shares = cluster.replicaShares();
    for (int b = 0; b < members.size(); b++) {
      solver.arc(b, "sink", Bounds.around(shares[b]), 0);
    }
    for (Cluster topic : cluster.topics()) {
      String name = topic.counts().keySet().iterator().next().topic();
      int replicas = topic.counts().values().iterator().next();
      double[] topicShares = topic.replicaShares();
      for (int b = 0; b < members.size(); b++) {
        Bounds sets = Bounds.around(topicShares[b] / replicas);
        int leaders = Bounds.around(topic.leaderShares()[b]).floor();
        var room =
            new Bounds(Math.max(leaders, sets.floor() * replicas), sets.ceiling() * replicas);
        solver.arc(List.of(name, b), b, room, 0);
      }
      Bounds[] spread = racks.spread(replicas);
      for (PartitionId partition : topic.counts().keySet()) {
        solver.supply.put(partition, replicas);
        solver.supply.merge("sink", -replicas, Integer::sum);
        for (int rack = 0; rack < racks.count(); rack++) {
          solver.arc(partition, List.of(partition, rack), spread[rack], 0);
          for (int b : racks.brokersIn(rack)) {
            int cost = current.get(partition).contains(members.get(b).id()) ? 0 : 1;
            solver.arc(List.of(partition, rack), List.of(name, b), new Bounds(0, 1), cost);
          }
        }
      }
    }
    return solver.solve();
  }

  private void arc(Object from, Object to, Bounds range, int cost) {
    graph.addVertex(from);
    graph.addVertex(to);
    var edge = graph.addEdge(from, to);
    graph.setEdgeWeight(edge, cost);
    bounds.put(edge, range);
  }

  private long solve() {
    var problem =
        new MinimumCostFlowProblemImpl<Object, DefaultWeightedEdge>(
            graph,
            node -> supply.getOrDefault(node, 0),
            edge -> bounds.get(edge).ceiling(),
            edge -> bounds.get(edge).floor());
    return Math.round(
        new CapacityScalingMinimumCostFlow<Object, DefaultWeightedEdge>(1)
            .getMinimumCostFlow(problem)
            .getCost());
  }
}
