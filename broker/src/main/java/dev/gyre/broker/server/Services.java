package dev.gyre.broker.server;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.coordination.GroupService;
import dev.gyre.broker.replica.AppendService;
import dev.gyre.broker.replica.ReadService;
import dev.gyre.broker.replica.Replicas;
import dev.gyre.broker.replica.TrimService;

/** What a listener serves. */
public record Services(
    int broker,
    AppendService appends,
    ReadService reads,
    TrimService trims,
    Replicas replicas,
    GroupService groups,
    Cluster cluster) {}
