package dev.gyre.broker.access;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.coordination.GroupService;
import dev.gyre.broker.peer.Peers;
import dev.gyre.broker.peer.TrafficSurvey;
import dev.gyre.broker.replica.AppendService;
import dev.gyre.broker.replica.ReadService;
import dev.gyre.broker.replica.Replicas;
import dev.gyre.broker.replica.TrimService;
import dev.gyre.broker.traffic.Traffic;

/** The broker's services, which do what they are asked by whoever asks. No listener sees them. */
public record Unguarded(
    int broker,
    AppendService appends,
    ReadService reads,
    TrimService trims,
    Replicas replicas,
    GroupService groups,
    Traffic traffic,
    TrafficSurvey survey,
    Cluster cluster) {
  Peers peers() {
    return survey.peers();
  }
}
