package dev.gyre.broker;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.coordination.GroupService;
import dev.gyre.broker.disk.Disk;
import dev.gyre.broker.peer.Peers;
import dev.gyre.broker.server.Listener;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.broker.store.LogStore;
import dev.gyre.broker.vitals.Vitals;

/**
 * The parts of a running broker that metrics are read from. They guard nothing, so whoever shows
 * what it has read checks the caller's rights.
 */
public record Instruments(
    BrokerSettings settings,
    Vitals vitals,
    Cluster cluster,
    LogStore store,
    Disk disk,
    Listener listener,
    GroupService groups,
    Peers peers) {}
